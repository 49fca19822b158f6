"""The `search` layer: no triples, but an index file for each batch of documents.

A file is named after the texts and the thesaurus that it was made from, so it cannot be used
for others, and a new batch costs only its own.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.base.workers import spread
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.objects import ARCHIVE
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.profile.places import Gazetteer
from eurovoc_kg.search.index import Members, SearchIndex, index_members
from eurovoc_kg.steps.step import Contents, Output, Step
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_REVISION = 2


class Gazetteers:
    """One for each language, made on first use."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus
        self._made: dict[str, Gazetteer] = {}

    def __call__(self, language: str) -> Gazetteer:
        if language not in self._made:
            self._made[language] = Gazetteer(self._thesaurus, language)
        return self._made[language]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._thesaurus,)


def _name(inputs: Contents, batch: Batch) -> str:
    thesaurus = inputs.state.layers["structure"].files["view"]
    return f"index/{digest_of([_REVISION, batch.texts, thesaurus])}"


def _stored(inputs: Contents, batch: Batch) -> str:
    layer = inputs.state.layers.get("search")
    return layer.files.get(_name(inputs, batch), "") if layer else ""


def _members(gazetteer: Gazetteers, documents: Iterable[Document]) -> dict[str, Any]:
    return index_members(
        list(documents),
        lambda d: (mention.place.geoname for mention in gazetteer(d.language).find(d.full_text)),
    )


def _file(gazetteer: Gazetteers, documents: Iterable[Document]) -> bytes:
    return archived(_members(gazetteer, documents))


def _index(inputs: Contents) -> Output:
    files = {_name(inputs, batch): _stored(inputs, batch) for batch in inputs.texts.batches}
    new = [batch for batch in inputs.texts.batches if not _stored(inputs, batch)]
    work, texts = partial(_file, Gazetteers(inputs.thesaurus)), map(inputs.texts.read, new)
    made = spread(work, texts, "Indexing words and places", len(new))
    for batch, content in zip(new, made, strict=True):
        files[_name(inputs, batch)] = inputs.objects.put_content(content, ARCHIVE)
    return Output([], files)


SEARCH = Step("search", _index, ("structure", "documents"), revision=_REVISION)


def unindexed_documents(inputs: Contents) -> int:
    inputs.require("structure")
    return sum(len(batch.entries) for batch in inputs.texts.batches if not _stored(inputs, batch))


def search_index(inputs: Contents, gazetteer: Gazetteers) -> SearchIndex:
    """Of the present documents. A batch that has no file is indexed in memory."""
    batches: list[Members] = []
    for batch in inputs.texts.batches:
        file = _stored(inputs, batch)
        batches.append(
            inputs.objects.closed_archive(file)
            if file
            else _members(gazetteer, inputs.texts.read(batch))
        )
    return SearchIndex(batches)


def document_subjects(inputs: Contents) -> Sparse:
    """Documents by concepts: those that people assigned, or else the selected suggestions."""
    assigned = inputs.subjects
    if "suggestions" not in inputs.state.layers or assigned.getnnz(axis=1).all():
        return assigned
    rows = {node: row for row, node in enumerate(inputs.document_nodes)}
    layers = ["documents", "subjects", "suggestions"]
    found = inputs.ask("pipeline/suggested-subjects", layers).terms
    return assigned + m.from_cells(
        [rows[document] for document, _, _ in found],
        [inputs.thesaurus.numbers[concept.value] for _, concept, _ in found],
        assigned.shape,
        np.array([float(score.value) for _, _, score in found]),
    )
