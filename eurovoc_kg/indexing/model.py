"""A trained indexer, and its stored form. Concepts are stored by IRI."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any, NamedTuple, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Formula, Method
from eurovoc_kg.indexing.candidates import candidates
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.labels import LabelEvidence
from eurovoc_kg.indexing.parts import Parts, project
from eurovoc_kg.indexing.reranker import Reranker
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

DOCUMENTS_AT_ONCE = 3000
SCORES_KEPT = 30
MODEL_FORMAT = 1
_OFF_TOPIC_TRUST = 0.2

# Another release of one of these may turn a word into another term.
WORD_LIBRARIES = ("anyascii", "pystemmer", "simplemma")


class HeldOut(NamedTuple):
    """Of some documents: the positions and scores of those that training saw, and the rest."""

    seen: list[int]
    scores: Sparse
    unseen: list[int]


@dataclass(frozen=True)
class TrainingSet:
    """Which documents a model learnt from. It holds none of their text."""

    keys: list[tuple[str, str, str]]
    """The id, language and fingerprint of each."""
    held_out: Sparse
    """Their scores from a model that did not see their work."""
    translated: list[str]
    """The works whose language versions may have taught the lexicons."""

    @classmethod
    def of(cls, labelled: Iterable[Listed], held_out: Sparse, everything: Iterable[Listed]) -> Self:
        versions = Counter(document.id for document in everything)
        translated = [work for work, count in versions.items() if count > 1]
        return cls([(*d.key, d.fingerprint) for d in labelled], held_out, translated)

    @classmethod
    def none(cls, concepts: int) -> Self:
        return cls([], m.from_rows([], concepts), [])

    def seen_works(self, documents: Sequence[Listed]) -> set[str]:
        """Those of the documents' works that training saw in any language, or under another id."""
        seen = {document.id for document in documents if self._row_of(document) is not None}
        known = {work for work, _, _ in self.keys}.union(self.translated)
        return seen | {document.id for document in documents} & known

    def held_out_for(self, documents: Sequence[Listed]) -> HeldOut:
        rows = [self._row_of(document) for document in documents]
        seen = [position for position, row in enumerate(rows) if row is not None]
        unseen = [position for position, row in enumerate(rows) if row is None]
        return HeldOut(seen, self.held_out[[row for row in rows if row is not None]], unseen)

    def _row_of(self, document: Listed) -> int | None:
        """The row of this text under any id, or else of its work in another language."""
        for key in ((*document.key, document.fingerprint), document.fingerprint):
            if key in self._rows:
                return self._rows[key]
        is_rewritten = document.key in self._rows
        return None if is_rewritten else self._rows.get((document.id,))

    @cached_property
    def _rows(self) -> dict[object, int]:
        return {
            key: row
            for row, (work, language, text) in enumerate(self.keys)
            for key in ((work, language, text), text, (work, language), (work,))
        }


@dataclass(frozen=True)
class Model:
    method: Method
    formula: Formula
    featurizer: Featurizer
    parts: Parts
    reranker: Reranker
    training: TrainingSet

    @property
    def thesaurus(self) -> Thesaurus:
        return self.featurizer.space.thesaurus

    def scores(self, features: Features, allowed: Array, depth: int = 0) -> Sparse:
        """Documents by concepts. Only the ensemble's scores are probabilities.

        `depth` widens the search when more than the usual few dozen are wanted.
        """

        spans = m.slices(len(features), DOCUMENTS_AT_ONCE)
        blocks = [self.raw_scores(features[span], allowed, depth) for span in spans]
        has_words = np.diff(features.vectors.indptr) + np.diff(features.early_matches.indptr) > 0
        trust = np.where(features.off_topic, _OFF_TOPIC_TRUST, 1)
        return m.scale_rows(m.stacked(blocks, len(allowed)), has_words * trust)

    def raw_scores(self, features: Features, allowed: Array, depth: int = 0) -> Sparse:
        """Of a few documents, with no discount for an empty or off-topic text."""
        if self.method != Method.ENSEMBLE:
            limit = max(SCORES_KEPT, depth) + int(np.sum(self.thesaurus.live & ~allowed))
            found = self.parts.scores(self.method, features, limit, self.formula)
            return m.scale_columns(found, allowed)
        pool = candidates(self.parts, features, self.thesaurus, allowed, depth)
        return pool.scored(self.reranker.probabilities(pool.signals), len(features), len(allowed))

    def unbiased_scores(self, held_out: HeldOut, unseen: Iterable[Document]) -> Sparse:
        """From a model that did not see the work, which would only repeat what people assigned.

        A document in a language that the model cannot read has none.
        """
        space, live = self.featurizer.space, self.thesaurus.live
        placed = zip(held_out.unseen, unseen, strict=True)
        new = [row for row, document in placed if space.can_read(document.language)]
        features = self.featurizer.features(Analysis.of(unseen).in_languages(space.can_read))
        blocks = [held_out.scores, self.scores(features, live)]
        rows = [*held_out.seen, *new]
        shape = (len(held_out.seen) + len(held_out.unseen), len(rows))
        return m.from_cells(rows, np.arange(len(rows)), shape) @ m.stacked(blocks, len(live))

    def for_scoring(self) -> "Model":
        """Without the list of training documents, which is most of what a worker would be sent."""
        return replace(self, training=TrainingSet.none(len(self.thesaurus)))

    def members(self) -> dict[str, Any]:
        about = {
            "format": MODEL_FORMAT,
            "libraries": {name: version(name) for name in WORD_LIBRARIES},
            "method": self.method,
            "formula": self.formula,
        }
        return {
            "about": about,
            "iris": self.thesaurus.iris,
            "idf": self.featurizer.idf,
            "training/keys": self.training.keys,
            "training/held_out": self.training.held_out,
            "training/translated": self.training.translated,
            **prefixed("space", self.featurizer.space.members()),
            **prefixed("parts", self.parts.members()),
            **prefixed("reranker", self.reranker.members()),
        }

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        """The stored model, speaking of `thesaurus`, which may be newer than it is."""
        about = archive["about"]
        _check_compatible(about)
        projection = _projection(archive["iris"], thesaurus)
        featurizer = Featurizer(TermSpace(archive.under("space"), thesaurus), archive["idf"])
        return cls(
            Method(about["method"]),
            Formula(about["formula"]),
            featurizer,
            Parts.load(archive.under("parts"), LabelEvidence(featurizer), projection),
            Reranker.load(archive.under("reranker")),
            TrainingSet(
                archive["training/keys"],
                project(archive["training/held_out"], projection),
                archive["training/translated"],
            ),
        )


def _check_compatible(about: dict[str, Any]) -> None:
    if about["format"] > MODEL_FORMAT:
        raise EurovocKgError("This model was made by a newer release. Upgrade eurovoc-kg.")
    for name, needed in about["libraries"].items():
        if version(name) != needed:
            raise EurovocKgError(
                f"This model was trained with {name} {needed}, and {version(name)} would change "
                f"its suggestions. Run `pip install {name}=={needed}`, or train it again."
            )


def _projection(iris: list[str], thesaurus: Thesaurus) -> Sparse:
    """Each concept of training as it is now: itself, its successors, or nothing."""
    live = thesaurus.live.tolist()
    now = (thesaurus.numbers.get(iri) for iri in iris)
    rows = [[] if n is None else [n] if live[n] else thesaurus.linked("successors", n) for n in now]
    return m.from_rows(rows, len(thesaurus))
