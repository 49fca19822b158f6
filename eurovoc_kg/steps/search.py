"""The `search` layer: no triples, but an index file for each batch of documents.

A file is named after the texts and the thesaurus that it was made from, so it is never used
for other texts, and adding a batch leaves the other files as they are.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.base.workers import spread
from eurovoc_kg.graph.contents import Contents, cached, cached_by
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.objects import ARCHIVE
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.profile.places import Gazetteer
from eurovoc_kg.search.index import Members, SearchIndex, index_members
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_REVISION = 3


class Gazetteers:
    """A gazetteer for each language, made on first use."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus

    @memoized
    def __call__(self, language: str) -> Gazetteer:
        return Gazetteer(self._thesaurus, language)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._thesaurus,)


def _name(contents: Contents, batch: Batch) -> str:
    thesaurus = contents.state.layers["structure"].files["view"]
    return f"index/{digest_of([_REVISION, batch.texts, thesaurus])}"


def _stored(contents: Contents, batch: Batch) -> str:
    layer = contents.state.layers.get("search")
    return layer.files.get(_name(contents, batch), "") if layer else ""


def _members(gazetteer: Gazetteers, documents: Iterable[Document]) -> dict[str, Any]:
    return index_members(
        list(documents),
        lambda d: (x.place.geoname for x in chain(*gazetteer(d.language).read(d.full_text))),
    )


def _file(gazetteer: Gazetteers, documents: Iterable[Document]) -> bytes:
    return archived(_members(gazetteer, documents))


def _index(contents: Contents) -> Output:
    files = {_name(contents, batch): _stored(contents, batch) for batch in contents.texts.batches}
    new = [batch for batch in contents.texts.batches if not _stored(contents, batch)]
    work, texts = partial(_file, Gazetteers(contents.thesaurus)), map(contents.texts.read, new)
    made = spread(work, texts, "Indexing words and places", len(new))
    for batch, content in zip(new, made, strict=True):
        files[_name(contents, batch)] = contents.objects.put_content(content, ARCHIVE)
    return Output([], files)


SEARCH = Step(
    "search",
    _index,
    ("structure", "documents"),
    revision=_REVISION,
    every_write=True,
    on_request=True,
)


@cached_by("structure")
def gazetteers(contents: Contents) -> Gazetteers:
    return Gazetteers(contents.thesaurus)


@cached
def unindexed_documents(contents: Contents) -> int:
    contents.require("structure")
    return sum(len(x.entries) for x in contents.texts.batches if not _stored(contents, x))


@cached
def search_index(contents: Contents) -> SearchIndex:
    """The index of all documents. A batch that has no file is indexed in memory."""

    def members(batch: Batch) -> Members:
        if file := _stored(contents, batch):
            return contents.objects.closed_archive(file)
        return contents.shared(_members_in_memory, ("structure",), batch.texts)

    return SearchIndex(list(map(members, contents.texts.batches)))


def _members_in_memory(contents: Contents, texts: str) -> Members:
    batch = next(x for x in contents.texts.batches if x.texts == texts)
    return _members(gazetteers(contents), contents.texts.read(batch))


@cached
def document_subjects(contents: Contents) -> Sparse:
    """Documents by concepts: those that people assigned, or else the selected suggestions."""
    assigned = contents.subjects
    if "suggestions" not in contents.state.layers or assigned.getnnz(axis=1).all():
        return assigned
    rows = {node: row for row, node in enumerate(contents.document_nodes)}
    layers = ["documents", "subjects", "suggestions", "confirmations"]
    found = contents.ask("pipeline/suggested-subjects", layers).terms
    return assigned + m.from_cells(
        [rows[document] for document, _, _ in found],
        [contents.thesaurus.numbers[concept.value] for _, concept, _ in found],
        assigned.shape,
        np.array([float(score.value) for _, _, score in found]),
    )
