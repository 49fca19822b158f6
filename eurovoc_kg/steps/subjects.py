"""The `subjects` and `groups` layers: what people assigned, and the top terms above it.

A document's subjects are those that were confirmed, or else those that its source gave.
"""

import logging
from collections.abc import Iterator
from functools import partial

from pyoxigraph import Literal, NamedNode

from eurovoc_kg.edits.confirmations import AREA, confirmations, follow_languages
from eurovoc_kg.edits.sealing import follow_documents
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.manifest import Segment
from eurovoc_kg.graph.namespaces import DCT, EKG, RDF
from eurovoc_kg.graph.objects import Packed
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.subjects import Resolved, SubjectResolver

logger = logging.getLogger(__name__)


def _resolve(contents: Contents) -> Output:
    resolver = SubjectResolver(contents.thesaurus)
    final = {key: found.subjects for key, found in confirmations(contents).items()}

    def confirmed(batch: Batch) -> list[object]:
        return [[x.key, final[x.key]] for x in batch.entries if x.key in final]

    def resolved(batch: Batch) -> dict[tuple[str, str], Resolved]:
        given = ((x.key, final.get(x.key, x.subjects)) for x in batch.entries)
        return {key: resolver.resolve(subjects, key[1]) for key, subjects in given}

    about = partial(_subjects, contents.mint, contents.thesaurus.iris)
    output = SUBJECTS.on_workers(contents, resolved, about, also=confirmed)
    for problem in resolver.problems():
        logger.warning("%s", problem)
    return output


def _subjects(
    mint: Minter, iris: list[str], resolved: dict[tuple[str, str], Resolved]
) -> Iterator[str]:
    subject, replaced = str(DCT.subject), str(EKG.replacedSubject)
    for key, found in resolved.items():
        document = str(mint.document(key))
        yield from (f"{document} {subject} <{iris[concept]}>" for concept in found.descriptors)
        yield from (f"{document} {replaced} <{iris[concept]}>" for concept in found.replaced)
        yield from (f"{document} {EKG.unknownSubject} {Literal(x)}" for x in found.unknown if x)


def _group(contents: Contents) -> Output:
    def only(segments: list[Segment], predicate: NamedNode) -> bytes:
        """The triples with this predicate. Each batch has to load them, so they should be few."""
        lines = (line for segment in segments for line in contents.objects.lines(segment.file))
        between = f" {predicate} "
        return Packed.of_lines(line for line in lines if between in line).content

    top_terms = only(contents.state.layers["structure"].segments, EKG.topTerm)

    def given(batch: Batch) -> list[bytes]:
        subjects = contents.portable(contents.segments_of("subjects", batch))
        return [top_terms, only([batch.segment], RDF.type), *subjects]

    return GROUPS.on_workers(contents, given, _groups)


def _groups(segments: list[bytes]) -> list[str]:
    rows = Inference(segments).ask("pipeline/groups").terms
    return sorted(f"{document} {group} {top}" for document, group, top in rows)


def _follow_documents(draft: Draft, contents: Contents) -> None:
    if follow_documents(draft, contents, AREA):
        follow_languages(draft, contents)


SUBJECTS = Step(
    "subjects",
    _resolve,
    inputs=("structure", "documents"),
    journal=AREA,
    revision=2,
    every_write=True,
    prepare=_follow_documents,
)
GROUPS = Step("groups", _group, inputs=("structure", "subjects"), every_write=True)
