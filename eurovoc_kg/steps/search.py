"""The `search` layer: no triples, but an index file for each batch of documents.

A file is named after the texts and the thesaurus that it was made from, so it cannot be used
for others, and a new batch costs only its own.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.profile.places import Gazetteer
from eurovoc_kg.search.index import Members, SearchIndex, index_members
from eurovoc_kg.steps.step import Inputs, Output, Step

_REVISION = 1

Gazetteers = Callable[[str], Gazetteer]


def gazetteers(inputs: Inputs) -> Gazetteers:
    return cache(lambda language: Gazetteer(inputs.thesaurus, language))


def _name(inputs: Inputs, batch: Batch) -> str:
    thesaurus = inputs.state.layers["structure"].files["view"]
    return f"index/{digest_of([_REVISION, batch.texts, thesaurus])}"


def _stored(inputs: Inputs, batch: Batch) -> str:
    layer = inputs.state.layers.get("search")
    return layer.files.get(_name(inputs, batch), "") if layer else ""


def _members(inputs: Inputs, batch: Batch, gazetteer: Gazetteers) -> dict[str, Any]:
    return index_members(
        list(inputs.texts.read(batch)),
        lambda d: (mention.place.geoname for mention in gazetteer(d.language).find(d.full_text)),
    )


def _index(inputs: Inputs) -> Output:
    gazetteer, put = gazetteers(inputs), inputs.objects.put_archive
    files = {
        _name(inputs, batch): _stored(inputs, batch) or put(_members(inputs, batch, gazetteer))
        for batch in progress.track(inputs.texts.batches, "Indexing words and places")
    }
    return Output([], files)


SEARCH = Step("search", _index, ("structure", "documents"), revision=_REVISION)


def unindexed_documents(inputs: Inputs) -> int:
    inputs.require("structure")
    return sum(len(batch.entries) for batch in inputs.texts.batches if not _stored(inputs, batch))


def search_index(inputs: Inputs, gazetteer: Gazetteers) -> SearchIndex:
    """Of the present documents. A batch that has no file is indexed in memory."""
    batches: list[Members] = []
    for batch in inputs.texts.batches:
        file = _stored(inputs, batch)
        batches.append(inputs.objects.archive(file) if file else _members(inputs, batch, gazetteer))
    return SearchIndex(batches)


def document_subjects(inputs: Inputs) -> Sparse:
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
