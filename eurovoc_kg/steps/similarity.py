"""The `similarity` layer: each document's translations and nearest neighbours.

Its files are the fitted `space`, the documents' `vectors/n`, and the likely `translations`.
With them, new documents can be placed among the others without redoing those.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from pyoxigraph import Triple

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import BATCH_SIZE, BatchedDocuments
from eurovoc_kg.base.messages import counted
from eurovoc_kg.graph.manifest import OUTDATED, Segment
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.pruning import is_pruned
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import terms_of
from eurovoc_kg.graph.terms import below, owned, short_hash
from eurovoc_kg.similarity.collection import Collection, Key, Match
from eurovoc_kg.similarity.vectors import SimilaritySpace, Vectors
from eurovoc_kg.steps.step import Contents, Output, Step

logger = logging.getLogger(__name__)

REDONE_UP_TO = 2000
"""A collection this small is related afresh in seconds."""
_MOST_NEW_SHARE = 0.25

Part = tuple[list[Key], Vectors]


class StoredSimilarity:
    """The layer's files, less the documents that were removed or replaced since."""

    def __init__(self, inputs: Contents) -> None:
        inputs.require("similarity")
        self._inputs = inputs
        self.files = inputs.state.layers["similarity"].files

    @cached_property
    def space(self) -> SimilaritySpace:
        archive = self._inputs.objects.archive(self.files["space"])
        return SimilaritySpace.load(archive, self._inputs.thesaurus)

    @cached_property
    def collection(self) -> Collection:
        return _collection(self.parts(set()), self.likely())

    def likely(self) -> list[tuple[Key, Key]]:
        digests = _digests(self._inputs)
        return [
            ((a[0], a[1]), (b[0], b[1]))
            for a, b in self._inputs.objects.records(self.files["translations"])
            if all(digests.get((work, language)) == digest for work, language, digest in (a, b))
        ]

    def parts(self, without: set[Key]) -> list[Part]:
        digests, parts = _digests(self._inputs), []
        for name, file in self.files.items():
            if name.startswith("vectors/"):
                archive = self._inputs.objects.archive(file)
                current = {
                    row: key
                    for row, (work, language, digest) in enumerate(archive["documents"])
                    if digests.get(key := (work, language)) == digest and key not in without
                }
                if current:
                    parts.append((list(current.values()), Vectors.load(archive)[list(current)]))
        return parts


def fitted(inputs: Contents) -> tuple[SimilaritySpace, Collection]:
    """A space for the workspace's documents, and all of them in it."""
    documents = inputs.texts.documents
    with progress.task("Choosing terms"):
        space = SimilaritySpace.fit(documents, inputs.thesaurus)
    return space, _collection(_placed(space, documents))


def _relate(inputs: Contents) -> Output:
    space, collection = fitted(inputs)
    segments = _segments(inputs, collection, 0)
    files = {"space": inputs.objects.put_archive(space.members()), **_files(inputs, collection)}
    return Output(segments, files)


def _learnt_from(inputs: Contents, removed: set[Key]) -> bool:
    layer = inputs.state.layers["similarity"]
    blocks = (file for name, file in layer.files.items() if name.startswith("vectors/"))
    placed = (record for file in blocks for record in inputs.objects.archive(file)["documents"])
    # A pruned layer may have learnt from a text that was replaced since.
    return is_pruned(layer) or any((work, language) in removed for work, language, _ in placed)


RELATE = Step(
    "similarity", _relate, ("structure", "documents"), ("neighbours",), learnt_from=_learnt_from
)


def place_new_documents(draft: Draft) -> bool:
    """Relate only the documents that have no edges; false if all should be redone instead.

    The others keep their neighbours, so the layer stays stale.
    """
    held, due, inputs = draft.layers.get("similarity"), RELATE.recipe(draft), Contents(draft)
    total = sum(1 for _ in inputs.texts.entries())
    partial = replace(due, inputs={**due.inputs, "documents": OUTDATED})
    if not held or not held.files or held.recipe == due or total <= REDONE_UP_TO:
        return False
    made = held.recipe
    same_thesaurus = made.inputs.get("structure") == due.inputs.get("structure")
    if (made.revision, made.parameters) != (due.revision, due.parameters) or not same_thesaurus:
        return False
    lines = (line for segment in held.segments for line in draft.objects.lines(segment.file))
    marker = f" {EKG.similarity} "
    placed = {terms_of(line)[0] for line in lines if marker in line}
    new = {e.key for e in inputs.texts.entries() if str(draft.mint.document(e.key)) not in placed}
    if len(new) > _MOST_NEW_SHARE * total:
        return False
    stored = StoredSimilarity(inputs)
    rows = [row for row, entry in enumerate(inputs.texts.entries()) if entry.key in new]
    parts = stored.parts(without=new)
    first = sum(len(keys) for keys, _ in parts)
    parts += _placed(stored.space, inputs.texts.documents.take(rows))
    collection = _collection(parts, stored.likely())
    segments = [*held.segments, *_segments(inputs, collection, first)]
    files = {"space": held.files["space"], **_files(inputs, collection)}
    if segments != held.segments or files != held.files:
        draft.put("similarity", partial, segments, files)
    logger.info(
        "Placed %s. The others keep their neighbours until `relate --full`.",
        counted(len(new), "new document"),
    )
    return True


def _digests(inputs: Contents) -> dict[Key, str]:
    return {entry.key: entry.fingerprint for entry in inputs.texts.entries()}


def _placed(space: SimilaritySpace, documents: BatchedDocuments) -> list[Part]:
    keys = (entry.key for entry in documents.entries)
    blocks = documents.map(space.vectors, "Placing documents")
    return [(list(islice(keys, len(vectors))), vectors) for vectors in blocks]


def _collection(parts: Sequence[Part], likely: Iterable[tuple[Key, Key]] = ()) -> Collection:
    keys = [key for part_keys, _ in parts for key in part_keys]
    return Collection(keys, Vectors.joined([vectors for _, vectors in parts]), likely)


def _files(inputs: Contents, collection: Collection) -> dict[str, str]:
    digests = _digests(inputs)
    pairs = ([(*key, digests[key]) for key in pair] for pair in collection.likely)
    files = {"translations": inputs.objects.put_records(pairs)}
    for number, span in enumerate(m.slices(len(collection.keys), BATCH_SIZE)):
        members = collection.vectors[np.arange(span.start, span.stop)].members()
        members["documents"] = [(*key, digests[key]) for key in collection.keys[span]]
        files[f"vectors/{number}"] = inputs.objects.put_archive(members)
    return files


def _segments(inputs: Contents, collection: Collection, first: int) -> list[Segment]:
    """The edges of the rows from `first` on, and those back from their earlier translations."""
    nodes = [inputs.mint.document(key) for key in collection.keys]
    rows = np.arange(first, len(nodes))
    collection.find_translations(rows)
    matches = collection.matches(rows, inputs.state.settings.neighbours)
    found = enumerate(matches, start=first)

    def edge(source: int, name: int | str, match: Match) -> Iterator[Triple]:
        node = below(nodes[source], "similarity", name)
        yield from owned(
            nodes[source],
            EKG.similarity,
            node,
            (EKG.document, nodes[match.row]),
            (EKG.score, match.score),
            (EKG.translation, match.translation or None),
        )

    def of_batch() -> Iterator[Triple]:
        for row, matches in islice(found, BATCH_SIZE):
            for number, match in enumerate(matches, start=1):
                yield from edge(row, number, match)
                if match.translation and match.row < first:
                    yield from edge(match.row, short_hash(nodes[row]), match._replace(row=row))

    with closing(matches):
        written = [inputs.objects.put_triples(of_batch()) for _ in m.slices(len(rows), BATCH_SIZE)]
    return [segment for segment in written if segment.triples]
