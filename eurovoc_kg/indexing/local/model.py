"""A model with what a house has added. It stands in wherever a `Model` does."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method
from eurovoc_kg.base.workers import share
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.local.encoding import concept_vectors, text_vectors
from eurovoc_kg.indexing.local.examples import Described, Examples, key_of
from eurovoc_kg.indexing.local.layer import MOST_EXAMPLES, MOST_JUDGED, LocalLayer
from eurovoc_kg.indexing.local.rules import HouseRule, HouseRules
from eurovoc_kg.indexing.model import HeldOut, Model, TrainingSet
from eurovoc_kg.text.batched_documents import BatchedDocuments

logger = logging.getLogger(__name__)

_TEXTS_AT_ONCE = 250


class _Unread(NamedTuple):
    documents: list[Document]
    held_out: HeldOut
    with_encoder: bool


class _OfStored(HeldOut):
    """The base's held-out scores. `unseen` lists every document, since each text is needed."""


@dataclass(frozen=True, kw_only=True)
class _BothTrainingSets(TrainingSet):
    """The base's training set, which also knows the examples of the local layer."""

    local: TrainingSet

    def seen_works(self, documents: Sequence[Listed]) -> set[str]:
        return super().seen_works(documents) | self.local.seen_works(documents)

    def held_out_for(self, documents: Sequence[Listed]) -> HeldOut:
        seen, scores, _ = super().held_out_for(documents)
        return _OfStored(seen, scores, list(range(len(documents))))


@dataclass(frozen=True, kw_only=True)
class HouseModel(Model):
    """The fields of `Model` are the base's, and `members` stores only those."""

    layer: LocalLayer | None
    rules: HouseRules

    @classmethod
    def of(cls, base: Model, layer: LocalLayer | None, rules: Iterable[HouseRule]) -> Self:
        keys = layer.examples.keys if layer else []
        local = replace(TrainingSet.none(len(base.thesaurus)), keys=[*keys])
        training = _BothTrainingSets(**_fields(base.training, TrainingSet), local=local)
        shared = _fields(base, Model, training=training)
        return cls(**shared, layer=layer, rules=HouseRules(rules, base.thesaurus))

    @cached_property
    def base(self) -> Model:
        """The model without the layer and the rules."""
        training = TrainingSet(**_fields(self.training, TrainingSet))
        return Model(**_fields(self, Model, training=training))

    @property
    def active_layer(self) -> LocalLayer | None:
        """The layer corrects probabilities, so not the scores of a part that is used alone."""
        return self.layer if self.method == Method.ENSEMBLE else None

    def scores(self, features: Features, allowed: Array, depth: int = 0) -> Sparse:
        # The layer has learnt from the base's scores for all descriptors, also the banned.
        scores = self.base.scores(features, allowed, depth)
        if layer := self.active_layer:
            scores = layer.scores(self.describe(features, scores), concept_vectors(self))
        return m.scale_columns(self.rules.applied(scores, features.documents), allowed)

    def unbiased_scores(self, held_out: HeldOut, unseen: Iterable[Document]) -> Sparse:
        features = self.featurizer.features(unseen)
        documents, scores = list(features.documents), self._base_scores(held_out, features)
        if layer := self.active_layer:
            stored = list(map(key_of, documents)) if isinstance(held_out, _OfStored) else []
            scores = layer.scores(self.describe(features, scores), concept_vectors(self), stored)
        readable = np.array([can_read(self, document.language) for document in documents])
        readable[held_out.seen] = True
        return m.scale_rows(self.rules.applied(scores, documents), readable)

    def describe(self, features: Features, scores: Sparse) -> Described:
        """The texts as the local layer sees them, given the base's scores."""
        return Described.of(features, scores, text_vectors(self, features))

    def _base_scores(self, held_out: HeldOut, features: Features) -> Sparse:
        """From the base alone, and for a work that it has seen, from a fold that has not."""
        readable = [self.featurizer.space.can_read(x.language) for x in features.documents]
        new = np.setdiff1d(np.flatnonzero(readable), np.array(held_out.seen, np.int64))
        blocks = [held_out.scores, self.base.scores(features[new], self.thesaurus.live)]
        rows = [*held_out.seen, *new]
        placed = m.from_cells(rows, np.arange(len(rows)), (len(features), len(rows)))
        return placed @ m.stacked(blocks, len(self.thesaurus))

    def described(
        self, documents: BatchedDocuments, earlier: Examples | None, encoded: int = MOST_JUDGED
    ) -> Described:
        """Stored documents as the local layer sees them. `earlier` ones are not read again.

        The encoder takes most of the time, so only the last `encoded` documents get it.
        """
        first = len(documents) - encoded if self.meaning else len(documents)
        wanted = [(key_of(entry), row >= first) for row, entry in enumerate(documents.entries)]
        parts, held = [], []
        if earlier:
            parts = [earlier.texts]
            held = list(
                zip(earlier.keys, (bool(x.any()) for x in earlier.texts.vectors), strict=True)
            )
        known, batches = set(held), []
        for slowly in (False, True):
            new = np.flatnonzero([x not in known and x[1] == slowly for x in wanted])
            spans = m.slices(len(new), _TEXTS_AT_ONCE)
            batches += [(documents.take(new[span]), slowly) for span in spans]
            held += [wanted[row] for row in new]
        items = (_Unread(list(x), self.training.held_out_for(x.entries), y) for x, y in batches)
        read = share(HouseModel.of(self.base.for_scoring(), None, ())._read, items)
        parts += progress.track(read, "Reading new examples", len(batches))
        rows = {key: row for row, key in enumerate(held)}
        return Described.joined(parts)[np.array([rows[key] for key in wanted])]

    def _read(self, unread: _Unread) -> Described:
        batch, held_out, with_encoder = unread
        features = self.featurizer.features(batch)
        if with_encoder or not self.meaning:
            return self.describe(features, self._base_scores(held_out, features))
        scores = replace(self, second_pass=None)._base_scores(held_out, features)
        return Described.of(
            features,
            scores,
            np.zeros((len(batch), len(self.meaning.label_vectors.centre)), np.float32),
        )


def with_local_layer(
    base: Model, documents: BatchedDocuments, subjects: Sparse, earlier: Examples | None = None
) -> HouseModel:
    """The base with a layer learnt from the documents that have subjects.

    If the base has a layer, its examples count too. `earlier` examples must be of the same base.
    """
    inherited, rules = additions(base)
    model = HouseModel.of(base, inherited, rules)
    subjects = m.scale_columns(subjects, base.thesaurus.live)
    rows = np.flatnonzero(np.diff(subjects.indptr))
    if not len(rows):
        return model
    if len(rows) > MOST_EXAMPLES:
        logger.info("The local layer learns from the last %s documents.", f"{MOST_EXAMPLES:,}")
        rows = rows[-MOST_EXAMPLES:]
    # With one thread, sums are taken in one order, and a busy server's cores are not fought over.
    with threadpool_limits(1):
        own = documents.take(rows)
        examples = Examples(
            list(map(key_of, own.entries)), model.described(own, earlier), subjects[rows]
        )
        if inherited:
            examples = inherited.examples.followed_by(examples, MOST_EXAMPLES)
        return HouseModel.of(base, LocalLayer.train(examples, concept_vectors(base)), rules)


def without_works(model: Model, works: set[str]) -> HouseModel:
    """The model with its local layer learnt again, from the examples of the other works."""
    layer, rules = additions(model)
    if layer:
        kept = layer.examples[np.flatnonzero([key[0] not in works for key in layer.examples.keys])]
        layer = LocalLayer.train(kept, concept_vectors(model)) if len(kept) else None
    return HouseModel.of(model, layer, rules)


def additions(model: Model) -> tuple[LocalLayer | None, list[HouseRule]]:
    """The local layer and the rules of any model."""
    return (model.layer, model.rules.listed) if isinstance(model, HouseModel) else (None, [])


def can_read(model: Model, language: str) -> bool:
    """Whether the model knows the language, or has learnt from the house's texts in it."""
    layer, _ = additions(model)
    is_local = layer is not None and language in layer.examples.languages
    return is_local or model.featurizer.space.can_read(language)


def _fields(value: object, kind: type[Any], **changes: object) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(kind)} | changes
