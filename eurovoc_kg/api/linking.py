"""Mappings to other vocabularies, and RDF of one's own."""

from collections.abc import Sequence
from pathlib import Path

from eurovoc_kg.api.access import Access
from eurovoc_kg.base.atomic import check_content, check_ending, replacing
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.graph.export import FORMATS, write_rdf
from eurovoc_kg.graph.iris import checked_iri
from eurovoc_kg.graph.state import State
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.linking.sssom import write_sssom
from eurovoc_kg.sources.files import existing
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.steps import attached as attach
from eurovoc_kg.steps import links, mappings, pipeline
from eurovoc_kg.thesaurus.lookup import Lookup

_ENDINGS = (".tsv", *FORMATS, *(f"{ending}.gz" for ending in FORMATS))


class Linking(Access):
    def link(
        self,
        other: str | Path,
        *,
        name: str | None = None,
        output: str | Path | None = None,
        scheme: str | None = None,
        timeout: int = 60,
        contact: str | None = None,
        refresh: bool = False,
    ) -> list[Mapping]:
        """Link a vocabulary or an alignment, and return the mappings that hold for its concepts.

        `other` is a file, a SPARQL endpoint, "wikidata", or the name of an official alignment.
        It replaces what was linked under the same `name`.
        """
        from eurovoc_kg.importing.vocabularies import read_linked

        target = _target(output)
        linked = read_linked(other, self._reading(), scheme, timeout, contact, refresh)
        name = name or links.name_of(other, scheme)
        with self._writing() as (draft, _):
            links.put_link(draft, name, linked)
            pipeline.refresh(draft, [mappings.MAPPINGS])
            return _selected(draft, name, target)

    def unlink(self, name: str) -> None:
        """Drop a source and its mappings. Those that people accepted stay."""
        with self._writing() as (draft, _):
            links.remove_link(draft, name)
            pipeline.refresh(draft, [mappings.MAPPINGS])

    def mappings(
        self, name: str | None = None, *, output: str | Path | None = None
    ) -> list[Mapping]:
        """The mappings that hold, for one source or all. `output` is an SSSOM .tsv, or RDF."""
        inputs = self._reading()
        mappings.warn_of_stranded_links(inputs)
        return _selected(inputs.state, name, _target(output))

    def accept_link(
        self, concept: str, other: str, relation: str | None = None, *, who: str | None = None
    ) -> Mapping:
        """Confirm a mapping, change its relation, or add one. It outranks all others for good."""
        return self._decide_link(concept, other, relation, Origin.ACCEPTED, who)

    def reject_link(self, concept: str, other: str, *, who: str | None = None) -> Mapping:
        """No mapping will join these two concepts, whatever is linked later."""
        return self._decide_link(concept, other, None, Origin.REJECTED, who)

    def attach(self, file: str | Path, *, name: str | None = None) -> str:
        """Load RDF as a layer of its own, replacing one of that name. Return the layer's name."""
        with self._writing() as (draft, _):
            return attach.attach(draft, name or links.name_of(file), existing(file))

    def detach(self, name: str) -> None:
        with self._writing() as (draft, _):
            attach.detach(draft, name)

    def _decide_link(
        self, concept: str, other: str, relation: str | None, origin: Origin, who: str | None
    ) -> Mapping:
        state, ours = self._reading().state, self.thesaurus
        if relation is not None and relation not in set(Relation):
            raise not_one_of("relation", relation, Relation)
        own = ours.iris[Lookup(ours).one(concept)]
        held = [each for each in mappings.stored_mappings(state) if each.concept == own]
        target = _other_end(other, held)
        if target in ours.numbers:
            raise InputError(f"{target} is in the thesaurus. A mapping leads to another one.")
        current = next((each.relation for each in held if each.other == target), Relation.EXACT)
        made = Mapping(
            own, target, Relation(relation or current), origin, "ManualMappingCuration", 1.0
        )
        if mappings.LAYER not in state.layers:
            with self._writing() as (draft, _):
                links.start_links(draft)
                pipeline.refresh(draft, [mappings.MAPPINGS])
        self._record(mappings.JOURNAL_AREA, [mappings.journal_entry(made)], who)
        return made


def _target(output: str | Path | None) -> Path | None:
    """The file to write. A name that cannot be written is refused before any work is done."""
    if not output:
        return None
    target = Path(output).expanduser()
    check_ending(target, *_ENDINGS)
    if target.suffix.lower() == ".tsv":
        check_content(target, "an SSSOM file", _is_sssom)
    return target


def _is_sssom(path: Path) -> bool:
    with path.open("rb") as file:
        return b"subject_id" in next((line for line in file if not line.startswith(b"#")), b"")


def _selected(state: State, name: str | None, target: Path | None) -> list[Mapping]:
    found = [each for each in mappings.stored_mappings(state) if each.holds]
    if name is not None:
        concepts = mappings.concepts_of(state, name)
        found = [each for each in found if each.other in concepts]
    if target and target.suffix.lower() == ".tsv":
        set_iri = state.mint("source", name) if name else state.mint.layer(mappings.LAYER)
        with replacing(target) as file:
            file.write(write_sssom(found, set_iri.value).encode())
    elif target:
        write_rdf(map(mappings.statement, found), target)
    return found


def _other_end(written: str, held: Sequence[Mapping]) -> str:
    """An IRI, or the label or SSSOM CURIE of something that the concept is mapped to."""
    if is_address(written.strip("< ")) or written.startswith("urn:"):
        return checked_iri(written).value
    _, colon, local = written.partition(":")
    found = {
        each.other
        for each in held
        if each.other_label.casefold() == written.strip().casefold()
        or (colon and each.other.endswith(tuple(mark + local for mark in "/#:=")))
    }
    if len(found) != 1:
        known = first_few([f"{each.other} ({each.other_label})" for each in held]) or "nothing"
        raise InputError(f"Give {written!r} as an IRI. The concept is mapped to {known}.")
    return found.pop()
