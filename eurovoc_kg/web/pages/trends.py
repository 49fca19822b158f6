"""Trends: a concept's share by year, and the descriptors that rise and fall."""

from math import ceil, floor, log10, sqrt
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Response

from eurovoc_kg.base.dicts import RecentResults
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.web.pages.context import Context
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

Row = dict[str, Any]
Year = Annotated[str, Query(max_length=20)]

_LISTED = 20
_ANSWERS_KEPT = 50
# A share of fewer works says little, and would set the chart's scale.
_THIN_YEAR = 20
_Z = 1.96
# The plotting area, in the units of the view box.
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 700, 15, 235


@router.get("/trends")
def trends(
    context: Context,
    concept: str = "",
    since: Year = "",
    recent: Year = "",
    subjects: Literal["", "assigned", "suggested"] = "",
    every: bool = False,
) -> Response:
    graph, language = context.graph, context.language
    subjects = subjects or _usual_subjects(graph)
    entry, years, found, problem = None, [], [], ""
    try:
        period = {"since": _year(since), "recent": _year(recent)}
        number = graph.concept(concept, language) if concept.strip() else None
        found = _answer(graph, "trends", subjects=subjects, labelLanguage=language, **period)
        if number is not None:
            entry, under = graph.browser.entry(number, language), graph.thesaurus.subtrees([number])
            found = [x for x in found if under[graph.thesaurus.numbers[x["concept"]]]]
            years = _answer(graph, "share-by-year", subjects=subjects, concept=entry.uri)
            years = [x for x in years if x["year"] >= period["since"]]
    except InputError as error:
        problem = str(error)
    return context.render(
        "trends",
        400 if problem else 200,
        problem=problem,
        typed={"concept": concept, "since": since, "recent": recent},
        subjects=subjects,
        has_suggestions="suggestions" in graph.layers,
        concept=entry,
        years=years,
        chart=share_chart(years) if years else None,
        thin=_THIN_YEAR,
        found=found,
        listed=len(found) if every else _LISTED,
    )


def share_chart(years: list[Row]) -> Row:
    """The coordinates of each year's share and its 95% interval, and of the axes' ticks."""
    solid = [x for x in years if x["total"] >= _THIN_YEAR] or years
    # A stray date would squeeze all other years. The table has them all.
    years = [x for x in years if solid[0]["year"] - 1 <= x["year"] <= solid[-1]["year"] + 1]
    highest = max(x["works"] / x["total"] for x in solid)
    step = _round_step(min(max(1.25 * highest, 0.01), 1) / 4)
    top = min(step * ceil(max(1.25 * highest, 0.01) / step), 1)
    first, last = years[0]["year"], years[-1]["year"]
    slot = (_RIGHT - _LEFT) / (last - first + 1)
    every = ceil(_round_step(ceil((last - first + 1) / 8)))

    def x(year: int) -> float:
        return round(_LEFT + slot * (year - first + 0.5), 1)

    def y(share: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * min(share / top, 1), 1)

    def bar(row: Row) -> Row:
        low, high = wilson_interval(row["works"], row["total"])
        heights = {f"{name}_y": y(row[name] / row["total"]) for name in ("works", "own")}
        return row | heights | {"x": x(row["year"]), "low_y": y(low), "high_y": y(high)}

    return {
        "bars": list(map(bar, years)),
        "width": round(min(0.72 * slot, 48), 1),
        "base": _BOTTOM,
        "shares": [(n * step, y(n * step)) for n in range(round(top / step) + 1)],
        "years": [(year, x(year)) for year in range(first, last + 1) if not year % every],
    }


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the usual one, it holds for small counts."""
    centre = count + _Z**2 / 2
    margin = _Z * sqrt(count * (total - count) / total + _Z**2 / 4)
    return (centre - margin) / (total + _Z**2), (centre + margin) / (total + _Z**2)


def _round_step(least: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on, at any scale."""
    unit = 10.0 ** floor(log10(least))
    return next(n * unit for n in (1, 2, 5, 10) if n * unit >= least)


def _year(written: str) -> int:
    if written.strip() and not written.strip().isdecimal():
        raise InputError(f"{written!r} is not a year such as 2020.")
    return int(written.strip() or 0)


def _usual_subjects(graph: Snapshot) -> Literal["assigned", "suggested"]:
    """What people assigned, unless most documents have only suggestions."""
    labelled = np.count_nonzero(np.diff(graph.contents.subjects.indptr))
    is_mostly_unlabelled = 2 * labelled < len(graph.browser) and "suggestions" in graph.layers
    return "suggested" if is_mostly_unlabelled else "assigned"


@cached
def _answers(contents: Contents) -> RecentResults[str, list[Row]]:
    return RecentResults(_ANSWERS_KEPT)


def _answer(graph: Snapshot, name: str, **parameters: str | int) -> list[Row]:
    kept = _answers(graph.contents)
    return kept.of([f"{name} {parameters}"], lambda _: [list(graph.query(name, **parameters))])[0]
