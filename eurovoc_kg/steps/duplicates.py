"""The `duplicates` layer: documents with the same text, or the same template."""

from collections.abc import Iterator
from itertools import count

from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.graph.terms import below, owned
from eurovoc_kg.similarity.duplicates import near_duplicates
from eurovoc_kg.steps.step import Output, Step, segments_by_batch


def _link(contents: Contents) -> Output:
    nodes = contents.document_nodes
    state = contents.state
    # A pair is written once, at its later document, so that earlier segments stay as they are.
    pairs = near_duplicates(contents.texts.documents, state.settings.seed, state.root)
    pair = next(pairs, None)

    def about(row: int) -> Iterator[Statement]:
        nonlocal pair
        numbers = count(1)
        while pair and pair.second == row:
            node = below(nodes[row], "duplicate", next(numbers))
            yield from owned(
                nodes[row],
                EKG.nearDuplicate,
                node,
                (EKG.document, nodes[pair.first]),
                (EKG.overlap, pair.overlap),
                (EKG.templateOverlap, pair.template_overlap),
                (EKG.sameText, pair.same_text),
            )
            pair = next(pairs, None)

    return Output(segments_by_batch(contents, about))


DUPLICATES = Step(
    "duplicates",
    _link,
    ("documents",),
    settings=("seed",),
    command="relate",
)
