"""The `mappings` layer: computed, published and decided mappings, and the review queue."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.audit.hierarchy import ancestors, pairs, parents_in
from eurovoc_kg.base.errors import EurovocKgError, InputError, not_one_of
from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Segment, digest_of
from eurovoc_kg.graph.namespaces import EKG, PREFIXES, RDFS, SSSOM
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.statements import line_of
from eurovoc_kg.graph.terms import Minter, describe, short_hash
from eurovoc_kg.linking.mapping import Mapping, Origin, most_authoritative
from eurovoc_kg.linking.matcher import align
from eurovoc_kg.steps import links
from eurovoc_kg.steps.model import stored_label_vectors
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

logger = logging.getLogger(__name__)

LAYER = JOURNAL_AREA = "mappings"
_REVISION = 2
_TRIPLES_A_SEGMENT = 6000


def current_mappings(contents: Contents) -> list[Mapping]:
    """All mappings, whether they hold or not, with decisions that the layer does not have yet."""
    state = contents.state
    made = state.layers[LAYER].recipe.parameters.get("journal", 0) if LAYER in state.layers else 0
    stored, undecided = _stored(contents)
    if made == state.journal.length(JOURNAL_AREA):
        return stored
    sides = contents.thesaurus, linked_vocabularies(contents)
    return [x if x.label else _labelled(x, *sides) for x in _settled(contents, undecided)]


@cached
def _stored(contents: Contents) -> tuple[list[Mapping], list[Mapping]]:
    """The layer's mappings, and what they were before anyone decided."""
    if LAYER not in contents.state.layers:
        return [], []
    files = contents.state.layers[LAYER].files
    stored = _read(contents.state, files["all"])
    return stored, _read(contents.state, files["undecided"]) if "undecided" in files else stored


@cached
def linked_vocabularies(contents: Contents) -> list[Thesaurus]:
    return _vocabularies(contents.state, links.linked_sources(contents.state).values())


def concepts_of(state: State, source: str) -> set[str]:
    """The IRIs that a linked source speaks of."""
    sources = links.linked_sources(state)
    if source not in sources:
        raise not_one_of("linked source", source, sources)
    files = sources[source]
    stated = {iri for x in _read(state, files["published"]) for iri in (x.concept, x.other)}
    return stated.union(*(found.iris for found in _vocabularies(state, [files])))


def _read(state: State, file: str) -> list[Mapping]:
    return [Mapping.from_record(record) for record in state.objects.records(file)]


def _vocabularies(state: State, sources: Iterable[dict[str, str]]) -> list[Thesaurus]:
    views = (files.get("vocabulary") or files.get("labels") for files in sources)
    return [Thesaurus(state.objects.archive(view)) for view in views if view]


def _mappings(contents: Contents) -> Output:
    state, ours = contents.state, contents.thesaurus
    sources, files = links.linked_sources(state), dict[str, str]()
    stated: list[Mapping] = []
    for name, parts in sources.items():
        found = _read(state, parts["published"])
        if "vocabulary" in parts:
            key, computed = _aligned(contents, name, parts)
            files[key] = computed
            found += _read(state, computed)
        stated += (replace(each, source=name) for each in found if links.touches(each, ours))
    backwards = {x.inverted() for x in stated if x.other in ours.numbers}
    candidates = [*(x for x in stated if x.concept in ours.numbers), *sorted(backwards, key=repr)]
    vocabularies = _vocabularies(state, sources.values())
    warn_of_missing_concepts(contents)
    settled = _settled(contents, candidates)
    mappings = [_labelled(each, ours, vocabularies) for each in settled]
    triples = [
        *(triple for each in mappings for triple in _triples(each, contents.mint)),
        *(statement(each.inverted()) for each in settled if each.holds and each in backwards),
        *_outside(mappings, vocabularies),
    ]
    statements = set(map(line_of, triples))
    for segment in state.layers["thesaurus"].segments:
        statements.difference_update(state.objects.lines(segment.file))
    files["all"] = state.objects.put_records(map(asdict, mappings))
    undecided = (_labelled(each, ours, vocabularies) for each in candidates)
    files["undecided"] = state.objects.put_records(map(asdict, undecided))
    return Output(list(_segments(state, statements)), files)


def _segments(state: State, statements: set[str]) -> Iterator[Segment]:
    """Segments for these lines. Old ones are reused, so that a decision changes little."""
    for segment in state.layers[LAYER].segments if LAYER in state.layers else ():
        held = set(state.objects.lines(segment.file))
        if held <= statements:
            statements -= held
            yield segment
    rest = sorted(statements)
    for start in range(0, len(rest), _TRIPLES_A_SEGMENT):
        yield state.objects.put_statements(rest[start : start + _TRIPLES_A_SEGMENT])


def _aligned(contents: Contents, name: str, parts: dict[str, str]) -> tuple[str, str]:
    """The key and file of a vocabulary's computed mappings. Stored ones are reused."""
    state, view = contents.state, parts["vocabulary"]
    key = digest_of(
        [_REVISION, state.layers["structure"].files["view"], view, parts.get("encoder")]
    )
    if LAYER in state.layers and key in state.layers[LAYER].files:
        return key, state.layers[LAYER].files[key]
    try:
        found = align(
            contents.thesaurus, Thesaurus(state.objects.archive(view)), _vectors(contents)
        )
    except InputError as error:  # A new thesaurus must load whatever was linked to the old one.
        logger.warning("Cannot align %s. %s", name, error)
        found = []
    return key, state.objects.put_records(map(asdict, found))


def _vectors(contents: Contents) -> LabelVectors | None:
    vectors = stored_label_vectors(contents)
    try:
        return vectors if vectors and vectors.encoder.width else None
    except EurovocKgError as error:  # Every write comes here, and must not fail on that account.
        logger.warning("Linking by labels alone. %s", error)
        return None


def warn_of_missing_concepts(contents: Contents) -> None:
    accepted = (each for each in _decisions(contents.state) if each.holds)
    if missing := [x.concept for x in accepted if x.concept not in contents.thesaurus.numbers]:
        logger.warning(
            "Left out %s for as long as the thesaurus lacks %s.",
            counted(len(missing), "accepted link"),
            first_few(sorted(set(missing))),
        )


def _decisions(state: State) -> list[Mapping]:
    entries = state.journal.latest(JOURNAL_AREA)
    return [Mapping.from_record(entry.content) for entry in entries if entry.content]


def _settled(contents: Contents, candidates: list[Mapping]) -> list[Mapping]:
    """The candidates and people's decisions, without what is overruled."""
    known, decided = {each.key: each for each in candidates}, []
    for decision in _decisions(contents.state):
        earlier = known.get(decision.key, decision)
        if decision.concept in contents.thesaurus.numbers:
            decided.append(
                replace(decision, source=earlier.source, other_label=earlier.other_label)
            )
    return most_authoritative([*candidates, *decided])


def _labelled(mapping: Mapping, ours: Thesaurus, vocabularies: list[Thesaurus]) -> Mapping:
    knowing = (x for x in vocabularies if mapping.other in x.numbers and x.languages)
    labels = (x.label(x.numbers[mapping.other]) for x in knowing)
    own = ours.label(ours.numbers[mapping.concept])
    return replace(mapping, label=own, other_label=next(labels, mapping.other_label))


def statement(mapping: Mapping) -> Triple:
    predicate = NamedNode(f"{PREFIXES['skos']}{mapping.relation}Match")
    return Triple(NamedNode(mapping.concept), predicate, NamedNode(mapping.other))


def _triples(mapping: Mapping, mint: Minter) -> Iterator[Triple]:
    stated, is_queued = statement(mapping), mapping.origin == Origin.QUEUED
    justification = NamedNode(PREFIXES["semapv"] + mapping.justification)
    if mapping.holds:
        yield stated
    yield from describe(
        mint("mapping", short_hash(stated)),
        EKG.QueuedLink if is_queued else EKG.Mapping,
        (EKG.concept, NamedNode(mapping.concept)),
        (EKG.relation, stated.predicate),
        (EKG.other, NamedNode(mapping.other)),
        (EKG.origin, None if is_queued else str(mapping.origin)),
        (EKG.source, mint("source", mapping.source) if mapping.source else None),
        (EKG.score, mapping.confidence),
        (EKG.reason, mapping.reason),
        (SSSOM.mapping_justification, None if is_queued else justification),
    )


def _outside(mappings: list[Mapping], vocabularies: list[Thesaurus]) -> Iterator[Triple]:
    """Triples about mapped concepts and their ancestors. They use ekg: terms, not SKOS."""
    names = {each.other: each.other_label for each in mappings}
    for vocabulary in vocabularies:
        parents, numbers = parents_in(pairs(vocabulary, "broader")), vocabulary.numbers
        above = {iri: ancestors(iri, parents) - {iri} for iri in names.keys() & numbers.keys()}
        nodes = {numbers[iri]: NamedNode(iri) for iri in set(above).union(*above.values())}
        for concept, node in nodes.items():
            names[node.value] = names.get(node.value) or vocabulary.label(concept)
            yield from (Triple(node, EKG.within, NamedNode(x)) for x in above.get(node.value, ()))
        for tag in vocabulary.languages:
            for concept, role, text in vocabulary.texts(tag):
                if role == Role.PREFERRED and concept in nodes:
                    yield Triple(nodes[concept], RDFS.label, Literal(text, language=tag or None))
    for iri, name in names.items():
        yield from describe(NamedNode(iri), EKG.OutsideConcept, (EKG.name, name))


MAPPINGS = Step(
    LAYER,
    _mappings,
    ("thesaurus", "structure", links.LAYER),
    revision=_REVISION,
    journal=JOURNAL_AREA,
    every_write=True,
    on_request=True,
)
