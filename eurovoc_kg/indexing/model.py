"""A trained indexer, and its stored form. Concepts are stored by IRI."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from itertools import compress
from operator import eq
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Formula, Method
from eurovoc_kg.indexing.associates import AssociateLists
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.indexing.part import Candidates, IndexerPart, PartInput, project
from eurovoc_kg.indexing.parts import FORMAT_1_PARTS, FORMAT_1_SIGNALS, PARTS
from eurovoc_kg.indexing.reranker import Reranker, not_in_this_release
from eurovoc_kg.indexing.second_pass import SecondPass, first_signals
from eurovoc_kg.indexing.usage import Usage
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.word_libraries import WORD_LIBRARIES as WORD_LIBRARIES
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

DOCUMENTS_AT_ONCE = 3000
SLOW_DOCUMENTS_AT_ONCE = 500
SCORES_KEPT = 30
MODEL_FORMAT = 2
_OFF_TOPIC_TRUST = 0.1
# The parts' usual nominations are enough for this many suggestions.
_USUAL_DEPTH = 20

AnyPart = TypeVar("AnyPart", bound=IndexerPart)


class HeldOut(NamedTuple):
    """The positions and scores of the documents that training saw, and the others' positions."""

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
    """The works whose language versions may have been used to learn translations."""
    newest: str = ""
    """The date of the newest, or its year; empty if that is not known."""

    @classmethod
    def of(
        cls, labelled: Iterable[Listed], held_out: Sparse, everything: Iterable[Listed], newest: str
    ) -> Self:
        versions = Counter(document.id for document in everything)
        translated = [work for work, count in versions.items() if count > 1]
        return cls([(*d.key, d.fingerprint) for d in labelled], held_out, translated, newest)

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


class _StoredTrainingSet(TrainingSet):
    """Each field is read when it is first used, since suggesting needs none of them."""

    def __init__(self, archive: Archive, projection: Sparse, newest: str) -> None:
        vars(self).update(_archive=archive, _projection=projection, newest=newest)

    def __getattr__(self, name: str) -> Any:
        if name not in ("keys", "held_out", "translated"):
            raise AttributeError(name)
        value = self._archive[name]
        vars(self)[name] = project(value, self._projection) if name == "held_out" else value
        return vars(self)[name]


@dataclass(frozen=True)
class Model:
    method: Method
    formula: Formula
    featurizer: Featurizer
    parts: list[IndexerPart]
    usage: Usage
    projection: Sparse
    """From the concepts at training to the live concepts of the present thesaurus."""
    reranker: Reranker
    training: TrainingSet
    second_pass: SecondPass | None = None

    def __post_init__(self) -> None:
        if self.method not in [Method.ENSEMBLE, *(part.name for part in self.parts)]:
            raise InputError(f"This model was trained without the part '{self.method}'.")

    @property
    def thesaurus(self) -> Thesaurus:
        return self.featurizer.space.thesaurus

    def part(self, kind: type[AnyPart]) -> AnyPart:
        """The part of this class, which the model must have."""
        return next(part for part in self.parts if isinstance(part, kind))

    @property
    def meaning(self) -> Meaning | None:
        """The part that has the sentence encoder, if there is one."""
        return next((part for part in self.parts if isinstance(part, Meaning)), None)

    def part_input(self, features: Features) -> PartInput:
        return PartInput(
            features, self.featurizer, self.usage, self.projection, self.method, self.formula, {}
        )

    def associates(self, concept: int) -> Sparse:
        """The weights of a concept's associates: a row for each concept that it was at training."""
        return self.part(AssociateLists).weights[m.rows_with(self.projection, concept)]

    def candidates(
        self, features: Features, allowed: Array, depth: int = 0, slowly: bool = False
    ) -> Candidates:
        """The concepts that any part nominates, with all signals. Slow parts need `slowly`."""
        return self._candidates(self.part_input(features), allowed, depth, slowly)

    def _candidates(self, batch: PartInput, allowed: Array, depth: int, slowly: bool) -> Candidates:
        """Parts whose evidence is in the batch already are not asked again."""
        pool = Sparse((len(batch.features), len(allowed)), dtype=np.float32)
        for part in (part for part in self.parts if slowly or not part.is_slow):
            if part.name not in batch.earlier:
                batch.earlier[part.name] = part.evidence(batch)
            for scores, usual in batch.earlier[part.name].nominations:
                limit = usual if depth <= _USUAL_DEPTH else depth
                pool += m.binary(m.top_cells(m.scale_columns(scores, allowed), limit))
        found = Candidates(m.cell_rows(pool), pool.indices, {})
        for prefix, evidence in batch.earlier.items():
            for name, values in evidence.signals(found).items():
                found.signals[f"{prefix}.{name}"] = np.asarray(values, dtype=np.float32)
        return found

    def reranked(self, found: Candidates, documents: int) -> Sparse:
        """Documents by concepts: the probability of each candidate."""
        shape, values = (documents, len(self.thesaurus)), self.reranker.probabilities(found.signals)
        return m.from_cells(found.rows, found.concepts, shape, values)

    def all_candidates(self, batch: PartInput, allowed: Array, depth: int = 0) -> Candidates:
        """The candidates of the second pass, with the first re-ranker's opinion as signals."""
        found = self._candidates(batch, allowed, depth, slowly=True)
        found.signals.update(first_signals(found, self.reranked(found, len(batch.features))))
        return found

    def asks_slow_parts(self, features: Features) -> Array:
        """Which documents get the second pass."""
        if not self.second_pass or self.method != Method.ENSEMBLE:
            return np.zeros(len(features), dtype=bool)
        return self._first_pass(self.part_input(features), self.thesaurus.live, 0)[1]

    def scores(self, features: Features, allowed: Array, depth: int = 0) -> Sparse:
        """Documents by concepts. Only the ensemble's scores are probabilities.

        `depth` widens the search when more than the usual few dozen are wanted.
        """
        spans = m.slices(len(features), DOCUMENTS_AT_ONCE)
        blocks = [self.raw_scores(features[span], allowed, depth) for span in spans]
        trust = np.where(features.off_topic, _OFF_TOPIC_TRUST, 1)
        return m.scale_rows(m.stacked(blocks, len(allowed)), features.has_words * trust)

    def raw_scores(self, features: Features, allowed: Array, depth: int = 0) -> Sparse:
        """The scores of one batch, not yet lowered for empty or off-topic texts."""
        if self.method == Method.ENSEMBLE:
            return self._both_passes(features, allowed, depth)
        limit = max(SCORES_KEPT, depth) + int(np.sum(self.thesaurus.live & ~allowed))
        part = next(part for part in self.parts if part.name == self.method)
        return m.scale_columns(part.scores(self.part_input(features), limit), allowed)

    def _first_pass(self, batch: PartInput, allowed: Array, depth: int) -> tuple[Sparse, Array]:
        """The first re-ranker's scores, and which documents need the second pass."""
        features, found = batch.features, self._candidates(batch, allowed, depth, slowly=False)
        scores = self.reranked(found, len(features))
        if not self.second_pass:
            return scores, np.zeros(len(features), dtype=bool)
        found.signals.update(first_signals(found, scores))
        return scores, self.second_pass.wanted(found, features) & features.has_words

    def _both_passes(self, features: Features, allowed: Array, depth: int) -> Sparse:
        batch = self.part_input(features)
        first, again = self._first_pass(batch, allowed, depth)
        scores = m.scale_rows(first, ~again)
        for rows, own in self._second_batches(batch, np.flatnonzero(again)):
            assert self.second_pass
            found = self.all_candidates(own, allowed, depth)
            values = self.second_pass.probabilities(found, own.features)
            scores += m.from_cells(rows[found.rows], found.concepts, scores.shape, values)
        return scores

    def _second_batches(self, first: PartInput, rows: Array) -> Iterator[tuple[Array, PartInput]]:
        """Batches of these rows. A text is read again only if its layout changes it."""
        for span in m.slices(len(rows), SLOW_DOCUMENTS_AT_ONCE):
            features = first.features[own := rows[span]]
            laid_out = features.laid_out_documents
            is_same = np.array(list(map(eq, features.documents, laid_out)))
            if is_same.any():
                batch = self.part_input(features[np.flatnonzero(is_same)])
                batch.earlier.update({x: y.of_rows(own[is_same]) for x, y in first.earlier.items()})
                yield own[is_same], batch
            if not is_same.all():
                changed = self.featurizer.features(compress(laid_out, ~is_same))
                yield own[~is_same], self.part_input(changed)

    def unbiased_scores(self, held_out: HeldOut, unseen: Iterable[Document]) -> Sparse:
        """Each document's scores from a model that was not trained on its work.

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
        """A copy for workers, without the long list of training documents."""
        return replace(self, training=TrainingSet.none(len(self.thesaurus)))

    def members(self) -> dict[str, Any]:
        about = {
            "format": MODEL_FORMAT,
            "libraries": {name: version(name) for name in WORD_LIBRARIES},
            "method": self.method,
            "formula": self.formula,
            "parts": [part.name for part in self.parts],
            "signals": self.reranker.signals,
            "newest": self.training.newest,
            "second_pass": self.second_pass is not None,
        }
        members = {
            "about": about,
            "iris": self.thesaurus.iris,
            "idf": self.featurizer.idf,
            "training/keys": self.training.keys,
            "training/held_out": self.training.held_out,
            "training/translated": self.training.translated,
            "parts/usage/subjects": self.usage.subjects,
            "parts/usage/tallies": self.usage.counts,
            "parts/projection": self.projection,
            **prefixed("space", self.featurizer.space.members()),
            **prefixed("reranker", self.reranker.members()),
            **prefixed("second_pass", self.second_pass.members() if self.second_pass else {}),
        }
        for part in self.parts:
            members |= prefixed(f"parts/{part.name}", part.members())
        return members

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        """The stored model, mapped to `thesaurus`, which may be newer than the model."""
        archive = archive.mapped()
        about, kinds = _about(archive), {kind.name: kind for kind in PARTS}
        if missing := [name for name in about["parts"] if name not in kinds]:
            raise not_in_this_release("part", missing[0])
        projection, stored = _projection(archive["iris"], thesaurus), archive.under("parts")
        featurizer = Featurizer(TermSpace(archive.under("space"), thesaurus), archive["idf"])
        subjects, counts = stored["usage/subjects"], stored["usage/tallies"]
        return cls(
            Method(about["method"]),
            Formula(about["formula"]),
            featurizer,
            [kinds[name].load(stored.under(name), featurizer) for name in about["parts"]],
            Usage(m.binary(subjects @ projection), counts @ projection),
            m.binary(stored["projection"] @ projection),
            Reranker.load(archive.under("reranker"), about["signals"]),
            _StoredTrainingSet(archive.under("training"), projection, about.get("newest", "")),
            SecondPass.load(archive.under("second_pass")) if about.get("second_pass") else None,
        )


def _about(archive: Archive) -> dict[str, Any]:
    """A stored model's description in today's format. An incompatible model is refused."""
    about: dict[str, Any] = archive["about"]
    if about["format"] > MODEL_FORMAT:
        raise EurovocKgError("This model was made by a newer release. Upgrade eurovoc-kg.")
    for name, needed in about["libraries"].items():
        if version(name) != needed:
            raise EurovocKgError(
                f"This model was trained with {name} {needed}, and {version(name)} would change "
                f"its suggestions. Run `pip install {name}=={needed}`, or train it again."
            )
    if about["format"] == 1:
        about |= {"parts": FORMAT_1_PARTS, "signals": FORMAT_1_SIGNALS}
    return about


def _projection(iris: list[str], thesaurus: Thesaurus) -> Sparse:
    """Maps each stored concept to itself, to its successors if obsolete, or to none if gone."""
    live = thesaurus.live.tolist()
    now = (thesaurus.numbers.get(iri) for iri in iris)
    rows = [[] if n is None else [n] if live[n] else thesaurus.linked("successors", n) for n in now]
    return m.from_rows(rows, len(thesaurus))
