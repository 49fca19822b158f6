"""The `subjects` and `groups` layers: what people assigned, and the top terms above it."""

import logging
from collections.abc import Iterator

from pyoxigraph import Triple

from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.namespaces import DCT, EKG
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.steps.step import Inputs, Output, Step
from eurovoc_kg.thesaurus.subjects import SubjectResolver

logger = logging.getLogger(__name__)


def _resolve(inputs: Inputs) -> Output:
    resolver = SubjectResolver(inputs.thesaurus)
    concepts = inputs.concept_nodes

    def about(batch: Batch) -> Iterator[Triple]:
        for entry in batch.entries:
            found = resolver.resolve(entry.subjects, entry.language)
            yield from describe(
                inputs.mint.document(entry.key),
                None,
                *((DCT.subject, concepts[concept]) for concept in found.descriptors),
                *((EKG.replacedSubject, concepts[concept]) for concept in found.replaced),
                *((EKG.unknownSubject, written) for written in found.unknown),
            )

    output = inputs.batchwise(SUBJECTS, ["structure"], about)
    for problem in resolver.problems():
        logger.warning("%s", problem)
    return output


def _group(inputs: Inputs) -> Output:
    def about(batch: Batch) -> list[Triple]:
        given = [
            *inputs.state.layers["structure"].segments,
            batch.segment,
            *inputs.segments_of("subjects", batch),
        ]
        return sorted(Inference(inputs.objects, given).ask("pipeline/groups").triples(), key=str)

    return inputs.batchwise(GROUPS, ["structure"], about)


SUBJECTS = Step("subjects", _resolve, inputs=("structure", "documents"))
GROUPS = Step("groups", _group, inputs=("structure", "subjects"))
