"""Compares suggestions with the descriptors that people assigned, overall and by subset."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.evaluation import metrics
from eurovoc_kg.evaluation.metrics import DEEPEST_RANK
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

OVERALL = "all"
HEADLINE_RANK = 5
FREQUENT = 50
"""A descriptor is frequent above this many training documents (Chalkidis et al. 2019)."""
_BANDS = {"frequent": (FREQUENT + 1, np.inf), "rare": (1, FREQUENT), "unseen": (0, 0)}


class Predictions(NamedTuple):
    """One model's suggestions for documents that it was not trained on."""

    documents: Sequence[Document]
    scores: Sparse
    selected: Sparse
    gold: Sparse
    unknown: Array
    """How many of each document's subjects the thesaurus lacks. They count as missed."""
    frequencies: Array
    """How many of the model's training documents have each concept."""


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


def measure(runs: list[Predictions], thesaurus: Thesaurus, calibrated: bool) -> list[Measurement]:
    """All figures for the runs taken together, such as the folds of a cross-validation."""
    matrices = [[run.scores, run.selected, run.gold] for run in runs]

    def joined(by_run: Iterable[list[Sparse]]) -> list[Sparse]:
        return [m.stacked(blocks, len(thesaurus)) for blocks in zip(*by_run, strict=True)]

    scores, selected, gold = joined(matrices)
    sizes = m.sums(gold, axis=1) + np.concatenate([run.unknown for run in runs])
    ranks, count = (1, 3, HEADLINE_RANK, DEEPEST_RANK), len(sizes)
    found = list(_summary(OVERALL, scores, selected, gold, sizes, ranks))
    if calibrated:
        top = m.first_cells(scores, DEEPEST_RANK)
        is_right = m.values_at(gold, m.cell_rows(top), top.indices)
        error = metrics.calibration_error(top.data, is_right)
        found.append(Measurement(OVERALL, "calibration-error", DEEPEST_RANK, "exact", error, count))
    found += _by_rank(scores, gold, sizes, thesaurus)
    for facet in ("language", "year"):
        values = np.array([str(getattr(x, facet) or "") for run in runs for x in run.documents])
        for value in sorted(set(values.tolist()) - {""}):
            rows, subset = values == value, f"{facet}:{value}"
            found += _summary(subset, scores[rows], selected[rows], gold[rows], sizes[rows])
    for name, (least, most) in _BANDS.items():
        bands = [(run.frequencies >= least) & (run.frequencies <= most) for run in runs]
        scores, selected, gold = joined(
            [m.scale_columns(matrix, band) for matrix in own]
            for own, band in zip(matrices, bands, strict=True)
        )
        found += _summary(f"descriptors:{name}", scores, selected, gold, m.sums(gold, axis=1))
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
            value = float(metric(found, sizes[judged], rank).mean())
            yield Measurement(subset, name, rank, "exact", value, count)
    right = selected.multiply(gold).count_nonzero()
    for name, value in _with_f1(right / max(selected.nnz, 1), right / sizes.sum()).items():
        yield Measurement(subset, f"micro-{name}", None, "exact", value, count)


def _by_rank(
    scores: Sparse, gold: Sparse, sizes: Array, thesaurus: Thesaurus
) -> Iterator[Measurement]:
    """Mean precision and recall at each rank, and the F1 of those means, as in the JRC's work."""
    same = sparse.identity(len(thesaurus), dtype=np.float32, format="csr")
    family = same + thesaurus.links("broader") + thesaurus.links("broader").T
    matches = {"exact": same, "bt-nt": family, "bt-nt-rt": family + thesaurus.links("related")}
    scores = m.top_cells(scores, DEEPEST_RANK)
    for match, near in matches.items():
        found = metrics.hits(scores, gold @ near)
        for rank in range(1, DEEPEST_RANK + 1):
            precision = metrics.precision(found, rank).mean()
            recall = metrics.recall(scores, gold, sizes, rank, near).mean()
            for name, value in _with_f1(precision, recall).items():
                yield Measurement(OVERALL, name, rank, match, value, len(sizes))


def _with_f1(precision: float, recall: float) -> dict[str, float]:
    f1 = metrics.f1(precision, recall)
    return {"precision": float(precision), "recall": float(recall), "f1": float(f1)}
