"""Computes the coordinates for each figure. The template draws them as SVG."""

from collections.abc import Sequence
from typing import Any

from eurovoc_kg.base.dicts import grouped

Row = dict[str, Any]

# The plotting area of the small figures, in the units of their view box.
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 350, 20, 170
_CATEGORIES_DRAWN = 40
_LINKS_EACH = 3
_ROW_HEIGHT = 20


def bar_chart(bars: Sequence[tuple[str, int]]) -> list[Row]:
    tallest = max((value for _, value in bars), default=1) or 1
    slot = (_RIGHT - 10) / max(len(bars), 1)
    return [
        {
            "name": name,
            "value": value,
            "x": 10 + slot * (n + 0.5),
            "width": 0.6 * slot,
            "height": (_BOTTOM - _TOP) * value / tallest,
        }
        for n, (name, value) in enumerate(bars)
    ]


def metric_chart(measurements: Sequence[Row]) -> list[Row]:
    step = (_RIGHT - _LEFT - 40) / max(len(measurements) - 1, 1)
    return [
        row
        | {"x": _LEFT + 20 + step * n}
        | {f"{line}_y": _BOTTOM - (_BOTTOM - _TOP) * row[line] for line in ("value", "baseline")}
        for n, row in enumerate(measurements)
    ]


def link_graph(links: Sequence[Row]) -> Row:
    """The categories with the strongest links, ordered so that those sharing a topic are near."""
    by_category = grouped((x["concept"], x) for x in sorted(links, key=lambda x: -x["score"]))
    strongest = list(by_category.values())[:_CATEGORIES_DRAWN]
    drawn = [link for own in strongest for link in own[:_LINKS_EACH]]
    categories: dict[str, str] = {}
    topics: dict[int, str] = {}

    def add_connected(link: Row) -> None:
        categories.setdefault(link["concept"], link["label"])
        topics.setdefault(link["topic"], link["words"])
        for other in drawn:
            if (other["concept"] in categories) != (other["topic"] in topics):
                add_connected(other)

    for link in drawn:
        add_connected(link)
    height = _ROW_HEIGHT * max(len(categories), len(topics), 1)
    left = {concept: height * (n + 0.5) / len(categories) for n, concept in enumerate(categories)}
    right = {topic: height * (n + 0.5) / len(topics) for n, topic in enumerate(topics)}
    return {
        "height": height,
        "categories": [(label, left[concept]) for concept, label in categories.items()],
        "topics": [(topic, words, right[topic]) for topic, words in topics.items()],
        "links": [
            link | {"start": left[link["concept"]], "end": right[link["topic"]]} for link in drawn
        ],
    }
