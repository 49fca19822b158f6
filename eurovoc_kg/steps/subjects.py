"""The `subjects` and `groups` layers: what people assigned, and the top terms above it."""

import logging
from collections.abc import Iterator
from functools import partial

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.namespaces import DCT, EKG
from eurovoc_kg.graph.terms import Minter, describe
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.subjects import Resolved, SubjectResolver

logger = logging.getLogger(__name__)


def _resolve(contents: Contents) -> Output:
    resolver = SubjectResolver(contents.thesaurus)

    def resolved(batch: Batch) -> dict[tuple[str, str], Resolved]:
        return {x.key: resolver.resolve(x.subjects, x.language) for x in batch.entries}

    about = partial(_subjects, contents.mint, contents.thesaurus.iris)
    output = SUBJECTS.on_workers(contents, resolved, about)
    for problem in resolver.problems():
        logger.warning("%s", problem)
    return output


def _subjects(
    mint: Minter, iris: list[str], resolved: dict[tuple[str, str], Resolved]
) -> Iterator[Triple]:
    for key, found in resolved.items():
        yield from describe(
            mint.document(key),
            None,
            *((DCT.subject, NamedNode(iris[concept])) for concept in found.descriptors),
            *((EKG.replacedSubject, NamedNode(iris[concept])) for concept in found.replaced),
            *((EKG.unknownSubject, written) for written in found.unknown),
        )


def _group(contents: Contents) -> Output:
    def given(batch: Batch) -> list[bytes]:
        structure = contents.state.layers["structure"].segments
        return contents.portable(
            [*structure, batch.segment, *contents.segments_of("subjects", batch)]
        )

    return GROUPS.on_workers(contents, given, _groups)


def _groups(segments: list[bytes]) -> list[Triple]:
    return sorted(Inference(segments).ask("pipeline/groups").triples(), key=str)


SUBJECTS = Step(
    "subjects", _resolve, inputs=("structure", "documents"), revision=2, every_write=True
)
GROUPS = Step("groups", _group, inputs=("structure", "subjects"), every_write=True)
