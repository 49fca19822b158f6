"""The `suggestions` layer: descriptors for every document, from a model that did not see it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode, Triple

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.base.settings import Method
from eurovoc_kg.graph.contents import BatchSubjects, Contents
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.graph.terms import below, owned
from eurovoc_kg.graph.texts import Batch, Entry
from eurovoc_kg.indexing.associates import DESCRIPTORS_RETURNED
from eurovoc_kg.indexing.local.model import can_read
from eurovoc_kg.indexing.model import HeldOut, Model
from eurovoc_kg.indexing.selection import select
from eurovoc_kg.steps.house_rules import HOUSE_RULES
from eurovoc_kg.steps.model import stored_model
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.batched_documents import BatchedDocuments

# An assigned descriptor is doubted below this score, if the model knows it well enough to judge.
_DOUBTFUL = 0.05
_WELL_KNOWN = 20


class _Given(NamedTuple):
    assigned: BatchSubjects
    held_out: HeldOut
    unseen: Analysis


def _index(contents: Contents) -> Output:
    model, texts = stored_model(contents), contents.texts

    def unseen(batches: list[Batch]) -> BatchedDocuments:
        rows = (texts.rows(x, model.training.held_out_for(x.entries).unseen) for x in batches)
        return texts.documents.take(list(chain.from_iterable(rows)))

    def given(batch: Batch) -> _Given:
        held_out = model.training.held_out_for(batch.entries)
        return _Given(contents.subjects_of(batch), held_out, unseen([batch]).analysis())

    about = partial(_suggestions, model.for_scoring())
    # When a rule changes, no batch is kept.
    step = replace(SUGGESTIONS, inputs=tuple(SUGGESTIONS.recipe(contents.state).inputs))
    return step.on_workers(contents, given, about, before=lambda x: unseen(x).tokenize())


def unreadable(contents: Contents) -> list[Entry]:
    """The documents that get no suggestions, as the model cannot read their language."""
    labelled = cache(contents.thesaurus.has_language)
    if not (entries := [x for x in contents.texts.entries() if not labelled(x.language)]):
        return []
    model = stored_model(contents)
    entries = [entry for entry in entries if not can_read(model, entry.language)]
    seen = set(model.training.held_out_for(entries).seen)
    return [entry for at, entry in enumerate(entries) if at not in seen]


def _suggestions(model: Model, given: _Given) -> Iterator[Statement]:
    concepts = list(map(NamedNode, model.thesaurus.iris))
    scores = model.unbiased_scores(given.held_out, given.unseen)
    subjects = given.assigned.matrix(model.thesaurus.numbers)
    selected, doubted = select(model, scores), _doubted(model, scores, subjects)
    for row, key in enumerate(given.assigned.keys):
        document, chosen = given.assigned.mint.document(key), dict(m.ranked_row(selected, row))
        for rank, (concept, score) in enumerate(m.ranked_row(scores, row), start=1):
            if rank <= DESCRIPTORS_RETURNED or concept in chosen:
                node = below(document, "suggestion", rank)
                yield from owned(
                    document,
                    EKG.suggestion,
                    node,
                    (EKG.concept, concepts[concept]),
                    (EKG.score, score),
                    (EKG.selected, concept in chosen or None),
                )
        for concept, _ in m.ranked_row(doubted, row):
            yield Triple(document, EKG.doubtedSubject, concepts[concept])


def _doubted(model: Model, scores: Sparse, subjects: Sparse) -> Sparse:
    known = (model.usage.frequencies >= _WELL_KNOWN) & (model.method == Method.ENSEMBLE)
    judged = m.scale_rows(m.scale_columns(subjects, known), np.diff(scores.indptr) > 0)
    return m.with_values(
        judged, m.values_at(scores, m.cell_rows(judged), judged.indices) < _DOUBTFUL
    )


SUGGESTIONS = Step(
    "suggestions",
    _index,
    ("structure", "documents", "subjects", "model"),
    optional=(HOUSE_RULES.layer,),
    command="index",
)
