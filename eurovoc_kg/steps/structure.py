"""The `structure` layer: what follows from the thesaurus, by the rules in queries/pipeline."""

import logging
import re
from collections.abc import Container, Iterator
from itertools import chain, compress, count
from typing import NamedTuple

import numpy as np
from pyoxigraph import Literal

from eurovoc_kg import progress
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import matching
from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.namespaces import EKG, expanded
from eurovoc_kg.graph.objects import Packed, blocks_of, lines_of
from eurovoc_kg.graph.statements import Statement, line_of, unescaped
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Role, TextColumns, Thesaurus

logger = logging.getLogger(__name__)

_RULES = (
    "xl-labels",
    "inverse-links",
    "domains",
    "microthesauri",
    "descriptors",
    "obsolete",
    "successors",
    "ancestors",
    "top-terms",
    "top-term-links",
    "microthesaurus-links",
    "first-level",
)
_DEEPEST_FIRST_LEVEL = 3
_KINDS = {
    EKG.Descriptor: Kind.DESCRIPTOR,
    EKG.ObsoleteDescriptor: Kind.OBSOLETE,
    EKG.Microthesaurus: Kind.MICROTHESAURUS,
    EKG.Domain: Kind.DOMAIN,
}
_LINKS = {
    "broader": "skos:broader",
    "related": "skos:related",
    "ancestors": "skos:broaderTransitive",
    "successors": "ekg:successor",
    "top_terms": "ekg:topTerm",
    "microthesauri": "ekg:microthesaurus",
    "domains": "ekg:domain",
}
_ROLES = {
    "skos:prefLabel": Role.PREFERRED,
    "skos:altLabel": Role.ALTERNATIVE,
    "rdfs:label": Role.ALTERNATIVE,
    "skos:hiddenLabel": Role.HIDDEN,
    "skos:definition": Role.NOTE,
    "skos:scopeNote": Role.NOTE,
}
_ROLES_BY_IRI = {expanded(name): role for name, role in _ROLES.items()}
_TEXT_LINE = re.compile(
    rf'\n<([^>]*)> <({"|".join(map(re.escape, _ROLES_BY_IRI))})> "(.*)"((?:@[-\w]+)?) \.(?=\n)'
)


class Inferred(NamedTuple):
    inference: Inference
    thesaurus: Thesaurus
    texts: TextColumns


def inferred(segments: list[bytes]) -> Inferred:
    """What follows from the segments of a thesaurus, except levels: as triples and as arrays."""
    with progress.task("Mapping the hierarchy"):
        texts = TextColumns.of([])
        inference = Inference([Packed.of_lines(_without_texts(segments, texts)).content])
        for rule in _RULES:
            inference.apply(f"pipeline/{rule}")
        concluded = (
            (concept.value, role, value.language or "", value.value)
            for name, role in _ROLES.items()
            for concept, value in inference.ask("pipeline/concept-values", property=name).terms
            if isinstance(value, Literal)
        )
        texts.extend(TextColumns.of(concluded))
        thesaurus = _view(inference, texts)
    if not thesaurus.live.any():
        raise InputError(
            "The thesaurus holds no descriptor: nothing in it is a skos:Concept that is neither "
            "a domain nor obsolete. Is it a SKOS vocabulary, and all of one?"
        )
    _summarise(thesaurus)
    return Inferred(inference, thesaurus, texts)


def _without_texts(segments: list[bytes], texts: TextColumns) -> Iterator[str]:
    """The lines that the rules need. Labels and notes, nine lines in ten, go to `texts`."""
    # The rules ask whether there is a preferred label, and for those that start with a code.
    preferred, labelled = expanded("skos:prefLabel"), set[str]()
    for block in chain.from_iterable(map(blocks_of, segments)):
        parts = _TEXT_LINE.split(f"\n{block.decode()}")
        others, concepts, predicates, written, tags = (parts[start::5] for start in range(5))
        yield "".join(others)
        roles = list(map(_ROLES_BY_IRI.__getitem__, predicates))
        plain = [unescaped(text) if "\\" in text else text for text in written]
        texts.extend(TextColumns(concepts, roles, [tag[1:] for tag in tags], plain))
        for row in compress(count(), map(preferred.__eq__, predicates)):
            if concepts[row] not in labelled or written[row][:2].isdigit():
                labelled.add(concepts[row])
                yield f'<{concepts[row]}> <{preferred}> "{written[row]}"{tags[row]} .\n'


def _infer(contents: Contents) -> Output:
    segments = contents.portable(contents.state.layers["thesaurus"].segments)
    inference, thesaurus, texts = inferred(segments)
    with progress.task("Mapping levels"):
        for level in count(1):
            reached = inference.apply("pipeline/next-level", level=level)
            if not reached and level >= _DEEPEST_FIRST_LEVEL:
                break
        inference.apply("pipeline/shallowest-level")
    lines = set(map(line_of, chain(_triples(inference, thesaurus), _closest(texts, thesaurus))))
    if any(triple.predicate.value in _ROLES_BY_IRI for triple in inference.concluded):
        # The rules do not see every label, so they may conclude one that is stated already.
        lines.difference_update(*map(lines_of, segments))
    view = contents.objects.put_archive(thesaurus.members())
    return Output([contents.objects.put_statements(sorted(lines))], {"view": view})


def _view(inference: Inference, texts: TextColumns) -> Thesaurus:
    def pairs(name: str) -> list[tuple[str, str]]:
        found = inference.ask("pipeline/concept-values", property=name).terms
        return [(concept.value, value.value) for concept, value in found]

    typed = sorted((_KINDS[kind], c.value) for c, kind in inference.ask("pipeline/concepts").terms)
    links = {name: pairs(predicate) for name, predicate in _LINKS.items()}
    kinds = {iri: kind for kind, iri in typed}
    return Thesaurus.of(kinds, links, pairs("skos:notation"), texts)


def _triples(inference: Inference, thesaurus: Thesaurus) -> Iterator[Statement]:
    levels = EKG.level, EKG.levelReached
    descriptors = {thesaurus.iris[x] for x in np.flatnonzero(thesaurus.kinds <= Kind.OBSOLETE)}
    for triple in inference.concluded:
        # Levels pass through concepts that are linked but not described; those get none.
        if triple.predicate not in levels or str(triple.subject)[1:-1] in descriptors:
            yield triple
    for number, iri in enumerate(thesaurus.iris):
        yield f"<{iri}> {EKG.name} {Literal(thesaurus.label(number))}"


def _closest(texts: TextColumns, thesaurus: Thesaurus) -> Iterator[Statement]:
    """Labels under each close language tag, since SPARQL cannot tell that en-GB is close to en."""
    written, numbers = set(texts.tags) - {UNTAGGED}, thesaurus.numbers

    def stated(tags: Container[str]) -> set[str]:
        rows = compress(zip(texts.iris, texts.roles, strict=True), (x in tags for x in texts.tags))
        return {iri for iri, role in rows if role is Role.PREFERRED and iri in numbers}

    for tag in {*thesaurus.tags, *thesaurus.languages} - {UNTAGGED}:
        close = set(matching(tag, written)) - {tag}
        for iri in stated(close) - stated({tag}) if close else ():
            label = Literal(thesaurus.label(numbers[iri], tag), language=tag)
            yield f"<{iri}> {EKG.closestLabel} {label}"


def _summarise(thesaurus: Thesaurus) -> None:
    languages = counted(len(thesaurus.languages), "language")
    descriptors = counted(int(np.sum(thesaurus.kinds <= Kind.OBSOLETE)), "descriptor")
    logger.info("The thesaurus has %s in %s.", descriptors, languages)
    rootless = np.flatnonzero(thesaurus.live & (np.diff(thesaurus.links("top_terms").indptr) == 0))
    if len(rootless):
        logger.warning(
            "A cycle of broader terms under no top concept leaves %s without a level: %s.",
            counted(len(rootless), "descriptor"),
            first_few([thesaurus.iris[concept] for concept in rootless]),
        )


STRUCTURE = Step("structure", _infer, inputs=("thesaurus",), revision=2, every_write=True)
