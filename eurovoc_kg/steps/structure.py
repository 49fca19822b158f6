"""The `structure` layer: what follows from the thesaurus, by the rules in queries/pipeline."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, count

import numpy as np
from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import matching
from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.statements import line_of
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Role, Thesaurus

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
ROLES = {
    "skos:prefLabel": Role.PREFERRED,
    "skos:altLabel": Role.ALTERNATIVE,
    "rdfs:label": Role.ALTERNATIVE,
    "skos:hiddenLabel": Role.HIDDEN,
    "skos:definition": Role.NOTE,
    "skos:scopeNote": Role.NOTE,
}


def inferred(
    segments: list[bytes], more_texts: Iterable[tuple[str, Role, str, str]] = ()
) -> tuple[Inference, Thesaurus]:
    """What follows from the segments of a thesaurus, except levels: as triples and as arrays."""
    with progress.task("Mapping the hierarchy"):
        inference = Inference(segments)
        for rule in _RULES:
            inference.apply(f"pipeline/{rule}")
        thesaurus = _view(inference, more_texts)
    if not thesaurus.live.any():
        raise InputError(
            "The thesaurus holds no descriptor: nothing in it is a skos:Concept that is neither "
            "a domain nor obsolete. Is it a SKOS vocabulary, and all of one?"
        )
    _summarise(thesaurus)
    return inference, thesaurus


def _infer(contents: Contents) -> Output:
    segments = contents.portable(contents.state.layers["thesaurus"].segments)
    inference, thesaurus = inferred(segments)
    with progress.task("Mapping levels"):
        for level in count(1):
            reached = inference.apply("pipeline/next-level", level=level)
            if not reached and level >= _DEEPEST_FIRST_LEVEL:
                break
        inference.apply("pipeline/shallowest-level")
    statements = sorted(map(line_of, _triples(inference, thesaurus)))
    view = contents.objects.put_archive(thesaurus.members())
    return Output([contents.objects.put_statements(statements)], {"view": view})


def _view(inference: Inference, more_texts: Iterable[tuple[str, Role, str, str]]) -> Thesaurus:
    def values(name: str) -> list[tuple[NamedNode, NamedNode | Literal]]:
        return inference.ask("pipeline/concept-values", property=name).terms

    def pairs(name: str) -> list[tuple[str, str]]:
        return [(concept.value, value.value) for concept, value in values(name)]

    typed = sorted((_KINDS[kind], c.value) for c, kind in inference.ask("pipeline/concepts").terms)
    texts = (
        (concept.value, role, value.language or "", value.value)
        for name, role in ROLES.items()
        for concept, value in values(name)
        if isinstance(value, Literal)
    )
    links = {name: pairs(predicate) for name, predicate in _LINKS.items()}
    kinds = {iri: kind for kind, iri in typed}
    return Thesaurus.of(kinds, links, pairs("skos:notation"), chain(texts, more_texts))


def _triples(inference: Inference, thesaurus: Thesaurus) -> Iterator[Triple]:
    for triple in inference.concluded:
        # Levels pass through concepts that are linked but not described; those get none.
        is_level = triple.predicate in (EKG.level, EKG.levelReached)
        number = thesaurus.numbers.get(str(triple.subject)[1:-1])
        if not is_level or (number is not None and thesaurus.kinds[number] <= Kind.OBSOLETE):
            yield triple
    for number, iri in enumerate(thesaurus.iris):
        yield Triple(NamedNode(iri), EKG.name, Literal(thesaurus.label(number)))
    yield from _closest_labels(inference, thesaurus)


def _closest_labels(inference: Inference, thesaurus: Thesaurus) -> Iterator[Triple]:
    """Labels under each close language tag, since SPARQL cannot tell that en-GB is close to en."""
    stated: dict[str, set[NamedNode]] = {}
    for concept, label in inference.ask("pipeline/concept-values").terms:
        if isinstance(label, Literal) and label.language and concept.value in thesaurus.numbers:
            stated.setdefault(label.language, set()).add(concept)
    for tag in {*thesaurus.tags, *thesaurus.languages} - {UNTAGGED}:
        labelled = {concept for close in matching(tag, stated) for concept in stated[close]}
        for concept in labelled - stated.get(tag, set()):
            text = thesaurus.label(thesaurus.numbers[concept.value], tag)
            yield Triple(concept, EKG.closestLabel, Literal(text, language=tag))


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
