"""The `similarity` layer: each document's translations and nearest neighbours.

Its files are the fitted `space`, the documents' `vectors/n`, and the likely `translations`.
With them, new documents can be placed among the others without redoing those.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.batches import BATCH_SIZE
from eurovoc_kg.base.messages import counted
from eurovoc_kg.graph.contents import Contents, cached_by
from eurovoc_kg.graph.manifest import OUTDATED, Segment
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.pruning import is_pruned
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import Statement, terms_of
from eurovoc_kg.graph.terms import below, owned, short_hash
from eurovoc_kg.similarity.collection import Collection, Key, RowMatch
from eurovoc_kg.similarity.vectors import SimilaritySpace, Vectors
from eurovoc_kg.steps.step import Output, Step, segments_by_batch

logger = logging.getLogger(__name__)

REDONE_UP_TO = 2000
"""Up to this many documents, all are related again, since that takes only seconds."""
# With more new documents than this, the stored space no longer fits the collection.
_MOST_NEW_SHARE = 0.25

KeyedVectors = tuple[list[Key], Vectors]


@cached_by("structure", "similarity")
def stored_space(contents: Contents) -> SimilaritySpace:
    archive = contents.objects.archive(SIMILARITY.stored(contents.state).files["space"])
    return SimilaritySpace.load(archive, contents.thesaurus)


@cached_by("documents", "similarity")
def stored_collection(contents: Contents) -> Collection:
    """The stored vectors, without those of documents that were removed or replaced since."""
    return _collection(_stored_parts(contents, set()), _stored_translations(contents))


def _stored_translations(contents: Contents) -> list[tuple[Key, Key]]:
    held, file = contents.fingerprints, SIMILARITY.stored(contents.state).files["translations"]
    return [
        ((a[0], a[1]), (b[0], b[1]))
        for a, b in contents.objects.records(file)
        if all(held.get((work, language)) == text for work, language, text in (a, b))
    ]


def _stored_parts(contents: Contents, without: set[Key]) -> list[KeyedVectors]:
    parts = []
    for archive in _vector_files(contents):
        current = {
            row: key
            for row, (work, language, text) in enumerate(archive["documents"])
            if contents.fingerprints.get(key := (work, language)) == text and key not in without
        }
        if current:
            parts.append((list(current.values()), Vectors.load(archive)[list(current)]))
    return parts


def _vector_files(contents: Contents) -> Iterator[Archive]:
    files = SIMILARITY.stored(contents.state).files
    return (contents.objects.archive(files[name]) for name in files if name.startswith("vectors/"))


def fitted(contents: Contents) -> tuple[SimilaritySpace, Collection]:
    """A space fitted to the workspace's documents, and their vectors in it."""
    documents = contents.texts.documents
    space, vectors = SimilaritySpace.fit(documents, contents.thesaurus)
    return space, Collection([entry.key for entry in documents.entries], vectors)


def _relate(contents: Contents) -> Output:
    space, collection = fitted(contents)
    segments = _segments(contents, collection, 0)
    files = {"space": contents.objects.put_archive(space.members()), **_files(contents, collection)}
    return Output(segments, files)


def _learnt_from(contents: Contents, removed: set[Key]) -> bool:
    layer = contents.state.layers["similarity"]
    placed = (record for archive in _vector_files(contents) for record in archive["documents"])
    # A pruned layer may have learnt from a text that was replaced since.
    return is_pruned(layer) or any((work, language) in removed for work, language, _ in placed)


SIMILARITY = Step(
    "similarity",
    _relate,
    ("structure", "documents"),
    settings=("neighbours",),
    command="relate",
    learnt_from=_learnt_from,
)


def place_new_documents(draft: Draft) -> bool:
    """Relate only the documents that have no edges; false if all should be redone instead.

    The others keep their neighbours, so the layer stays stale.
    """
    held, due, contents = draft.layers.get("similarity"), SIMILARITY.recipe(draft), Contents(draft)
    total = len(contents.fingerprints)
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
    new = {e.key for e in contents.texts.entries() if str(draft.mint.document(e.key)) not in placed}
    if len(new) > _MOST_NEW_SHARE * total:
        return False
    rows = [row for row, entry in enumerate(contents.texts.entries()) if entry.key in new]
    parts = _stored_parts(contents, without=new)
    first = sum(len(keys) for keys, _ in parts)
    unplaced = contents.texts.documents.take(rows)
    parts.append(([x.key for x in unplaced.entries], stored_space(contents).place(unplaced)))
    collection = _collection(parts, _stored_translations(contents))
    segments = [*held.segments, *_segments(contents, collection, first)]
    files = {"space": held.files["space"], **_files(contents, collection)}
    if segments != held.segments or files != held.files:
        draft.put("similarity", partial, segments, files)
    logger.info(
        "Placed %s. The others keep their neighbours until `relate --full`.",
        counted(len(new), "new document"),
    )
    return True


def _collection(parts: Sequence[KeyedVectors], likely: Iterable[tuple[Key, Key]]) -> Collection:
    keys = [key for part_keys, _ in parts for key in part_keys]
    return Collection(keys, Vectors.joined([vectors for _, vectors in parts]), likely)


def _files(contents: Contents, collection: Collection) -> dict[str, str]:
    digests = contents.fingerprints
    pairs = ([(*key, digests[key]) for key in pair] for pair in collection.likely)
    files = {"translations": contents.objects.put_records(pairs)}
    for number, span in enumerate(m.slices(len(collection.keys), BATCH_SIZE)):
        members = collection.vectors[np.arange(span.start, span.stop)].members()
        members["documents"] = [(*key, digests[key]) for key in collection.keys[span]]
        files[f"vectors/{number}"] = contents.objects.put_archive(members)
    return files


def _segments(contents: Contents, collection: Collection, first: int) -> list[Segment]:
    """The edges of the rows from `first` on, and those back from their earlier translations."""
    nodes = [contents.mint.document(key) for key in collection.keys]
    rows = np.arange(first, len(nodes))
    collection.find_translations(rows)
    matches = collection.matches(rows, contents.state.settings.neighbours)

    def edge(source: int, name: int | str, match: RowMatch) -> Iterator[Statement]:
        node = below(nodes[source], "similarity", name)
        yield from owned(
            nodes[source],
            EKG.similarity,
            node,
            (EKG.document, nodes[match.row]),
            (EKG.score, match.score),
            (EKG.translation, match.translation or None),
        )

    def edges(row: int) -> Iterator[Statement]:
        for number, match in enumerate(next(matches), start=1):
            yield from edge(row, number, match)
            if match.translation and match.row < first:
                yield from edge(match.row, short_hash(nodes[row]), match._replace(row=row))

    with closing(matches):
        return [x for x in segments_by_batch(contents, edges, first) if x.triples]
