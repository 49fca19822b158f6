"""Trains the second pass on a sample, in folds where a model meets texts unlike those it knows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import CELEX, Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.gists import Gist, gists_of
from eurovoc_kg.indexing.model import SLOW_DOCUMENTS_AT_ONCE, Model
from eurovoc_kg.indexing.reranker import Judged, as_matrix
from eurovoc_kg.indexing.sampling import Importance, drawn, folds_by_work
from eurovoc_kg.indexing.second_pass import SecondPass, mentions_of_europe
from eurovoc_kg.text.batched_documents import BatchedDocuments

# Shares of the documents, and bounds. Each document of the sample is encoded, which is slow.
_SAMPLE, _FEWEST, _LARGEST_SAMPLE = 0.05, 500, 2600
_DISTANT_TRAINING, _LARGEST_DISTANT = 0.15, 8000
_TRANSLATION_WEIGHT = 3
_LATER_SHARE = 0.1
_EXCERPT_CHARACTERS = 1500

Fold = tuple[Model, Array]
"""A model, and rows that it did not learn from."""


@dataclass(frozen=True)
class SecondTrainer:
    model: Model
    """With all its parts, and its first re-ranker."""
    documents: BatchedDocuments
    subjects: Sparse
    importance: Importance
    train_parts: Callable[[Array], Model]
    rng: np.random.Generator

    def train(self, near: list[Fold], seed: int) -> SecondPass:
        """`near` are the random folds."""
        featurizer, entries = self.model.featurizer, self.documents.entries
        if not entries:
            return SecondPass.untrained()
        weights = self.importance.for_second_pass(self.subjects)
        weights *= np.where(self._translated(), _TRANSLATION_WEIGHT, 1)
        size = np.clip(int(_SAMPLE * len(entries)), _FEWEST, _LARGEST_SAMPLE)
        sample, _ = drawn(weights, size, self.rng)
        documents = list(self.documents.take(sample))
        as_written = featurizer.features(documents[1::2] or documents)
        european = float(np.mean(mentions_of_europe(as_written, featurizer.space) > 0))
        documents[::2] = map(_plainly_written, documents[::2], gists_of(documents[::2], featurizer))
        features = featurizer.features(documents)
        names, judged = self._judged(near, sample, features, "Scoring a sample")
        if not len(judged.assigned):
            return SecondPass.untrained()
        far = [
            self._judged([fold], sample, features, "Scoring a distant fold")[1]
            for fold in self._distant(sample)
        ]
        return SecondPass.train(judged, far, names, european, seed)

    def _judged(
        self, folds: Iterable[Fold], sample: Array, features: Features, description: str
    ) -> tuple[list[str], Judged]:
        """The names of the signals, and the candidates of the sample's documents in these folds."""
        slow, batches = [part for part in self.model.parts if part.is_slow], []
        for fold, tested in folds:
            model = replace(fold, parts=[*fold.parts, *slow], reranker=self.model.reranker)
            own = np.flatnonzero(np.isin(sample, tested))
            batches += [(model, own[span]) for span in m.slices(len(own), SLOW_DOCUMENTS_AT_ONCE)]
        signals, assigned = [], []
        for model, rows in progress.track(batches, description):
            found = model.all_candidates(features[rows], model.thesaurus.live)
            signals.append(as_matrix(found.signals, list(found.signals)))
            assigned.append(found.at(self.subjects[sample[rows]]) > 0)
        outcomes = np.concatenate(assigned)
        return list(found.signals), Judged(np.vstack(signals), outcomes, np.ones(len(outcomes)))

    def _distant(self, sample: Array) -> Iterator[Fold]:
        entries = self.documents.entries
        size = np.clip(int(_DISTANT_TRAINING * len(entries)), _FEWEST, _LARGEST_DISTANT)
        works, hidden = folds_by_work(entries, len(entries), 0), self._about_hidden_fields()
        for tested in (self._of_other_time_kind_or_language(), hidden, ~hidden):
            rows = sample[tested[sample]]
            weights = self.importance.weights * (~tested & ~np.isin(works, works[rows]))
            usable = np.flatnonzero(weights)
            if len(rows) and len(usable):
                yield self.train_parts(usable[drawn(weights[usable], size, self.rng)[0]]), rows

    def _of_other_time_kind_or_language(self) -> Array:
        """Which documents are late, outside the commonest CELEX sector, or not in the pivot."""
        ids, times = (entry.id for entry in self.documents.entries), self.importance.times
        sectors = np.array([id[0] if CELEX.fullmatch(id) else "" for id in ids])
        names, sizes = np.unique(sectors, return_counts=True)
        later = times > np.quantile(times, 1 - _LATER_SHARE)
        return later | (sectors != names[sizes.argmax()]) | self._translated()

    def _about_hidden_fields(self) -> Array:
        """Which documents are mainly about a random half of the domains, or of the top terms."""
        thesaurus = self.model.thesaurus
        fields = thesaurus.links("domains" if thesaurus.links("domains").nnz else "top_terms")
        main = (m.scale_columns(self.subjects, ~thesaurus.places) @ fields).argmax(axis=1)
        distinct, field = np.unique(np.asarray(main).ravel(), return_inverse=True)
        return self.rng.permutation(len(distinct))[field] % 2 == 0

    def _translated(self) -> Array:
        pivot = self.model.featurizer.space.pivot
        return np.array([entry.language != pivot for entry in self.documents.entries])


def _plainly_written(document: Document, gist: Gist) -> Document:
    """An act as a question or a note would have it: no formula in the title, and a short text."""
    start = len(document.text) // 8 if len(document.text) > _EXCERPT_CHARACTERS else 0
    text = document.text[start : start + _EXCERPT_CHARACTERS]
    return replace(document, title=document.title and gist.topic, text=text)
