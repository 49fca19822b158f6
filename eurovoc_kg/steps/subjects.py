"""The `subjects` and `groups` layers: what people assigned, and the top terms above it."""

import logging
from collections.abc import Iterator

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.graph.namespaces import DCT, EKG
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.steps.step import Inputs, Output, Step
from eurovoc_kg.thesaurus.subjects import SubjectResolver

logger = logging.getLogger(__name__)


def _resolve(inputs: Inputs) -> Output:
    resolver = SubjectResolver(inputs.thesaurus)
    entries, concepts = list(inputs.texts.entries()), inputs.concept_nodes

    def about(row: int) -> Iterator[Triple]:
        found = resolver.resolve(entries[row].subjects, entries[row].language)
        return describe(
            inputs.document_nodes[row],
            None,
            *((DCT.subject, concepts[concept]) for concept in found.descriptors),
            *((EKG.replacedSubject, concepts[concept]) for concept in found.replaced),
            *((EKG.unknownSubject, written) for written in found.unknown),
        )

    segments = list(inputs.segments_by_batch(about))
    for problem in resolver.problems():
        logger.warning("%s", problem)
    return Output(segments)


def _group(inputs: Inputs) -> Output:
    groups: dict[NamedNode, list[Triple]] = {node: [] for node in inputs.document_nodes}
    for row in inputs.ask("pipeline/groups", ["structure", "documents", "subjects"]).terms:
        groups[row[0]].append(Triple(*row))
    ordered = [sorted(triples, key=str) for triples in groups.values()]
    return Output(inputs.segments_by_batch(ordered.__getitem__))


SUBJECTS = Step("subjects", _resolve, inputs=("structure", "documents"))
GROUPS = Step("groups", _group, inputs=("structure", "subjects"))
