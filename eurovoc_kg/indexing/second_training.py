"""Trains the second pass on a sample, in folds where a model meets texts unlike those it knows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import CELEX, Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.gists import topics_of
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.indexing.model import SLOW_DOCUMENTS_AT_ONCE, Model
from eurovoc_kg.indexing.part import Evidence, IndexerPart, TrainingData
from eurovoc_kg.indexing.parts import PARTS
from eurovoc_kg.indexing.reranker import Judged, as_matrix
from eurovoc_kg.indexing.sampling import Importance, drawn, folds_by_work
from eurovoc_kg.indexing.second_pass import SecondPass, mentions_of_europe
from eurovoc_kg.indexing.spelling import Spelling
from eurovoc_kg.text.batched_documents import BatchedDocuments

# Shares of the documents, and bounds. Each document of the sample is encoded, which is slow.
_SAMPLE, _FEWEST, _LARGEST_SAMPLE = 0.05, 500, 2600
_DISTANT_TRAINING, _LARGEST_DISTANT = 0.15, 8000
_TRANSLATION_WEIGHT = 3
_ENCODED_AT_ONCE = 100
_LATER_SHARE = 0.1
_EXCERPT_CHARACTERS = 1500

Fold = tuple[Model, Array]
"""A model, and rows that it did not learn from."""


class SecondTrainer:
    """Draws its sample when it is made. `prepare` and `distant_folds` can run beside other work."""

    def __init__(
        self,
        documents: BatchedDocuments,
        subjects: Sparse,
        featurizer: Featurizer,
        importance: Importance,
        seed: int,
    ) -> None:
        self._documents, self._subjects, self._featurizer = documents, subjects, featurizer
        self._importance, self._seed = importance, seed
        self._rng = np.random.default_rng(seed)
        weights = importance.for_second_pass(subjects)
        weights *= np.where(self._translated(), _TRANSLATION_WEIGHT, 1)
        size = np.clip(int(_SAMPLE * len(documents)), _FEWEST, _LARGEST_SAMPLE)
        self._sample, _ = drawn(weights, size, self._rng)
        self._evidence: dict[str, Evidence] = {}

    def prepare(self, data: TrainingData, untrained: Model) -> list[IndexerPart]:
        """Trains the slow parts. Those that say the same in every fold read the sample now."""
        parts = [part for kind in PARTS if kind.is_slow and (part := kind.train(data))]
        batch = untrained.part_input(self._features)
        for meaning in (part for part in parts if isinstance(part, Meaning)):
            for span in progress.track(m.slices(len(batch.gists), _ENCODED_AT_ONCE), "Encoding"):
                meaning.vectors(batch.gists[span])
        for part in (part for part in parts if isinstance(part, Meaning | Spelling)):
            self._evidence[part.name] = part.evidence(batch)
        return parts

    def train(self, model: Model, near: list[Fold], distant: list[Fold]) -> SecondPass:
        """`model` has all its parts and its first re-ranker. `near` are the random folds."""
        if not near:
            return SecondPass.untrained()
        names, judged = self._judged(model, near, "Scoring a sample")
        far = [self._judged(model, distant, "Scoring distant folds")[1]] if distant else []
        as_written = mentions_of_europe(self._features)[::2]
        return SecondPass.train(judged, far, names, float(np.mean(as_written > 0)), self._seed)

    @cached_property
    def _features(self) -> Features:
        sample = list(self._documents.take(self._sample))
        topics = topics_of([replace(x, text="") for x in sample[1::2]], self._featurizer)
        sample[1::2] = map(_plainly_written, sample[1::2], topics)
        return self._featurizer.features(sample)

    def _judged(
        self, model: Model, folds: list[Fold], description: str
    ) -> tuple[list[str], Judged]:
        """The names of the signals, and the candidates of the sample's documents in these folds."""
        slow, batches = [part for part in model.parts if part.is_slow], []
        for fold, tested in folds:
            whole = replace(fold, parts=[*fold.parts, *slow], reranker=model.reranker)
            own = np.flatnonzero(np.isin(self._sample, tested))
            batches += [(whole, own[span]) for span in m.slices(len(own), SLOW_DOCUMENTS_AT_ONCE)]

        def judge(fold: Fold) -> tuple[list[str], Array, Array]:
            whole, rows = fold
            batch = whole.part_input(self._features[rows])
            batch.earlier.update({name: x.of_rows(rows) for name, x in self._evidence.items()})
            found = whole.all_candidates(batch, model.thesaurus.live)
            names, assigned = list(found.signals), self._subjects[self._sample[rows]]
            return names, as_matrix(found.signals, names), found.at(assigned) > 0

        names, signals, assigned = zip(*on_all_cores(judge, batches, description), strict=True)
        outcomes = np.concatenate(assigned)
        return names[0], Judged(np.vstack(signals), outcomes, np.ones(len(outcomes)))

    def distant_folds(self, train_parts: Callable[[Array], Model]) -> Iterator[Fold]:
        entries, sample = self._documents.entries, self._sample
        if not entries:
            return
        size = np.clip(int(_DISTANT_TRAINING * len(entries)), _FEWEST, _LARGEST_DISTANT)
        works, hidden = folds_by_work(entries, len(entries), 0), self._about_hidden_fields()
        for tested in (self._of_other_time_kind_or_language(), hidden, ~hidden):
            rows = sample[tested[sample]]
            weights = self._importance.weights * (~tested & ~np.isin(works, works[rows]))
            usable = np.flatnonzero(weights)
            if len(rows) and len(usable):
                yield train_parts(usable[drawn(weights[usable], size, self._rng)[0]]), rows

    def _of_other_time_kind_or_language(self) -> Array:
        """Which documents are late, outside the commonest CELEX sector, or not in the pivot."""
        ids, times = (entry.id for entry in self._documents.entries), self._importance.times
        sectors = np.array([id[0] if CELEX.fullmatch(id) else "" for id in ids])
        names, sizes = np.unique(sectors, return_counts=True)
        later = times > np.quantile(times, 1 - _LATER_SHARE)
        return later | (sectors != names[sizes.argmax()]) | self._translated()

    def _about_hidden_fields(self) -> Array:
        """Which documents are mainly about a random half of the domains, or of the top terms."""
        thesaurus = self._featurizer.space.thesaurus
        fields = thesaurus.links("domains" if thesaurus.links("domains").nnz else "top_terms")
        main = (m.scale_columns(self._subjects, ~thesaurus.places) @ fields).argmax(axis=1)
        distinct, field = np.unique(np.asarray(main).ravel(), return_inverse=True)
        return self._rng.permutation(len(distinct))[field] % 2 == 0

    def _translated(self) -> Array:
        pivot = self._featurizer.space.pivot
        return np.array([entry.language != pivot for entry in self._documents.entries])


def _plainly_written(document: Document, topic: str) -> Document:
    """An act as a question or a note would have it: no formula in the title, and a short text."""
    start = len(document.text) // 8 if len(document.text) > _EXCERPT_CHARACTERS else 0
    text = document.text[start : start + _EXCERPT_CHARACTERS]
    return replace(document, title=document.title and topic, text=text)
