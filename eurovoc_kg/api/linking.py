"""Mappings to other vocabularies, and RDF of one's own."""

from collections.abc import Sequence
from pathlib import Path

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.atomic import check_content, check_ending, write_file
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.graph.export import ENDINGS, write_rdf
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.terms import checked_iri
from eurovoc_kg.importing.thesaurus import check_not_loaded
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.linking.sssom import write_sssom
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.steps import links, mappings


def decide(
    session: Session,
    concept: str,
    other: str,
    relation: str | None,
    origin: Origin,
    who: str | None,
) -> Mapping:
    """Record that a mapping is accepted or rejected, and return it."""
    state, ours = session.read().state, session.read().thesaurus
    if relation is not None and relation not in set(Relation):
        raise not_one_of("relation", relation, Relation)
    own = ours.iris[session.read().lookup.one(concept)]
    held = [each for each in mappings.stored_mappings(state) if each.concept == own]
    target = _other_end(other, held)
    if target in ours.numbers:
        raise InputError(f"{target} is in the thesaurus. A mapping leads to another one.")
    current = next((each.relation for each in held if each.other == target), Relation.EXACT)
    made = Mapping(own, target, Relation(relation or current), origin, "ManualMappingCuration", 1.0)
    if mappings.LAYER not in state.layers:
        with session.writing(mappings.MAPPINGS) as write:
            links.start_links(write.draft)
    session.record(mappings.JOURNAL_AREA, [mappings.journal_entry(made)], who)
    return made


def target_of(state: State, output: str | Path | None, linked: str | Path = "") -> Path | None:
    """The file to write. A name that cannot be written is refused before any work is done."""
    if not output:
        return None
    target = Path(output).expanduser()
    check_ending(target, ".tsv", *ENDINGS)
    check_not_loaded(state, target)
    if target.resolve() == Path(linked).expanduser().resolve():
        raise InputError(f"{target} is the file that is being linked. Choose another name.")
    if target.suffix.lower() == ".tsv":
        check_content(target, "an SSSOM file", _is_sssom)
    return target


def _is_sssom(path: Path) -> bool:
    with path.open("rb") as file:
        return b"subject_id" in next((line for line in file if not line.startswith(b"#")), b"")


def selected(state: State, name: str | None, target: Path | None) -> list[Mapping]:
    """The mappings that hold, for one source or all. They are also written to `target`."""
    found = [each for each in mappings.stored_mappings(state) if each.holds]
    if name is not None:
        concepts = mappings.concepts_of(state, name)
        found = [each for each in found if each.other in concepts]
    if target and target.suffix.lower() == ".tsv":
        set_iri = state.mint("source", name) if name else state.mint.layer(mappings.LAYER)
        write_file(target, write_sssom(found, set_iri.value).encode())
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
