"""Suggestions beside people's descriptors, summed up overall and by subset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.evaluation import metrics
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

OVERALL = "all"
HEADLINE_RANK = 5
FREQUENT = 50
"""A descriptor is frequent above this many training documents (Chalkidis et al. 2019)."""


class Predictions(NamedTuple):
    """What one model made of documents that it had not seen."""

    documents: Sequence[Document]
    scores: Sparse
    selected: Sparse
    gold: Sparse
    unknown: Array
    """How many of each document's subjects the thesaurus lacks. They count as missed."""
    frequencies: Array
    """Of each concept, in the model's training documents."""


@dataclass(frozen=True)
class Measurement:
    subset: str
    """all, language:fr, year:2019, or descriptors: with frequent, rare or unseen."""
    metric: str
    rank: int | None
    match: str
    """What counts as a hit: exact, bt-nt or bt-nt-rt."""
    value: float
    documents: int


def measure(
    trials: Sequence[Predictions], thesaurus: Thesaurus, calibrated: bool
) -> list[Measurement]:
    def joined(field: str) -> Sparse:
        return m.stacked([getattr(trial, field) for trial in trials], len(thesaurus))

    scores, selected, gold = joined("scores"), joined("selected"), joined("gold")
    sizes = m.sums(gold, axis=1) + np.concatenate([trial.unknown for trial in trials])
    found = [
        *_summary(
            OVERALL, scores, selected, gold, sizes, (1, 3, HEADLINE_RANK, metrics.DEEPEST_RANK)
        )
    ]
    if calibrated:
        top = m.first_cells(scores, metrics.DEEPEST_RANK)
        error = metrics.calibration_error(
            top.data, m.values_at(gold, m.cell_rows(top), top.indices)
        )
        found.append(
            Measurement(
                OVERALL, "calibration-error", metrics.DEEPEST_RANK, "exact", error, len(sizes)
            )
        )
    found += _by_rank(scores, gold, sizes, thesaurus)
    documents = [document for trial in trials for document in trial.documents]
    for facet in ("language", "year"):
        values = np.array([str(getattr(document, facet) or "") for document in documents])
        for value in sorted(set(values.tolist()) - {""}):
            rows = values == value
            found += _summary(
                f"{facet}:{value}", scores[rows], selected[rows], gold[rows], sizes[rows]
            )
    for name, least, most in (
        ("frequent", FREQUENT + 1, np.inf),
        ("rare", 1, FREQUENT),
        ("unseen", 0, 0),
    ):
        bands = [(trial.frequencies >= least) & (trial.frequencies <= most) for trial in trials]
        within = [
            m.stacked(
                [
                    m.scale_columns(getattr(t, field), band)
                    for t, band in zip(trials, bands, strict=True)
                ],
                len(thesaurus),
            )
            for field in ("scores", "selected", "gold")
        ]
        found += _summary(
            f"descriptors:{name}", within[0], within[1], within[2], m.sums(within[2], axis=1)
        )
    return found


def _summary(
    subset: str,
    scores: Sparse,
    selected: Sparse,
    gold: Sparse,
    sizes: Array,
    ranks: Sequence[int] = (HEADLINE_RANK,),
) -> Iterator[Measurement]:
    judged = sizes > 0
    count = int(judged.sum())
    if not count:
        return
    found = metrics.hits(scores, gold)[judged]
    for name, metric in (("rp", metrics.r_precision), ("ndcg", metrics.ndcg)):
        for rank in ranks:
            yield Measurement(
                subset, name, rank, "exact", float(metric(found, sizes[judged], rank).mean()), count
            )
    right = selected.multiply(gold).count_nonzero()
    precise, complete = right / max(selected.nnz, 1), float(right / sizes.sum())
    for name, value in (
        ("micro-precision", precise),
        ("micro-recall", complete),
        ("micro-f1", metrics.f1(precise, complete)),
    ):
        yield Measurement(subset, name, None, "exact", float(value), count)


def _by_rank(
    scores: Sparse, gold: Sparse, sizes: Array, thesaurus: Thesaurus
) -> Iterator[Measurement]:
    """The table of the JRC's slides: means over documents, and the F1 of those means."""
    same = sparse.identity(len(thesaurus), dtype=np.float32, format="csr")
    family = same + thesaurus.links("broader") + thesaurus.links("broader").T
    scores = m.top_cells(scores, metrics.DEEPEST_RANK)
    for match, near in (
        ("exact", same),
        ("bt-nt", family),
        ("bt-nt-rt", family + thesaurus.links("related")),
    ):
        found = metrics.hits(scores, gold @ near)
        for rank in range(1, metrics.DEEPEST_RANK + 1):
            precise = float(metrics.precision(found, rank).mean())
            complete = float(metrics.recall(scores, gold, sizes, rank, near).mean())
            for name, value in (
                ("precision", precise),
                ("recall", complete),
                ("f1", metrics.f1(precise, complete)),
            ):
                yield Measurement(OVERALL, name, rank, match, value, len(sizes))
