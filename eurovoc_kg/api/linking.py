"""Mappings to other vocabularies, and RDF of one's own."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.atomic import check_content, check_ending, write_file
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.graph.contents import Contents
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
    if relation is not None and relation not in set(Relation):
        raise not_one_of("relation", relation, Relation)
    current = named(session.read(), concept, other)
    chosen = Relation(relation or current.relation)
    made = Mapping(current.concept, current.other, chosen, origin, "ManualMappingCuration", 1.0)
    if mappings.LAYER not in session.read().state.layers:
        with session.writing(mappings.MAPPINGS) as write:
            links.start_links(write.draft)
    session.record(mappings.JOURNAL_AREA, [(made.key, asdict(made))], who)
    return made


def withdraw(session: Session, concept: str, other: str, who: str | None) -> Mapping:
    """Take back the decision on two concepts, and return it."""
    current = named(session.read(), concept, other)
    if current.origin not in (Origin.ACCEPTED, Origin.REJECTED):
        raise session.nothing_to_undo(
            f"Nobody has decided on a link from {current.concept} to {current.other}."
        )
    session.record(mappings.JOURNAL_AREA, [(current.key, None)], who)
    return current


def named(contents: Contents, concept: str, other: str) -> Mapping:
    """The mapping between these two, or a stand-in for one."""
    ours = contents.thesaurus
    own = ours.iris[contents.lookup.one(concept)]
    held = [each for each in mappings.current_mappings(contents) if each.concept == own]
    target = _other_end(other, held)
    if target in ours.numbers:
        raise InputError(f"{target} is in the thesaurus. A mapping leads to another one.")
    new = Mapping(own, target, Relation.EXACT, Origin.QUEUED)
    return next((each for each in held if each.other == target), new)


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


def of_source(contents: Contents, name: str | None) -> list[Mapping]:
    """The mappings of one source or all, whether they hold or not."""
    found = mappings.current_mappings(contents)
    if name is None:
        return found
    concepts = mappings.concepts_of(contents.state, name)
    return [each for each in found if each.other in concepts]


def queued(contents: Contents, name: str | None) -> list[Mapping]:
    """The links that wait for review, the likeliest first."""
    found = (each for each in of_source(contents, name) if each.origin == Origin.QUEUED)
    return sorted(found, key=lambda each: -(each.confidence or 0))


def selected(contents: Contents, name: str | None, target: Path | None) -> list[Mapping]:
    """The mappings that hold, for one source or all. They are also written to `target`."""
    found = [each for each in of_source(contents, name) if each.holds]
    if target and target.suffix.lower() == ".tsv":
        write_file(target, as_sssom(contents, name, found).encode())
    elif target:
        write_rdf(map(mappings.statement, found), target)
    return found


def as_sssom(contents: Contents, name: str | None, found: Sequence[Mapping]) -> str:
    set_iri = contents.mint("source", name) if name else contents.mint.layer(mappings.LAYER)
    return write_sssom(found, set_iri.value)


def _other_end(written: str, held: Sequence[Mapping]) -> str:
    """An IRI, or the label or SSSOM CURIE of something that the concept is mapped to."""
    if any(each.other == written for each in held):
        return written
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
