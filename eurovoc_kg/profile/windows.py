"""Searching only the parts of a text where a slow pattern can match."""

import re
from collections.abc import Iterable, Iterator

from eurovoc_kg.text.passages import Span


def windows(anchors: Iterable[re.Match[str]], before: int, after: int) -> list[Span]:
    """The spans that reach so far around the anchors. Those that overlap are joined."""
    spans: list[Span] = []
    for anchor in anchors:
        start = max(anchor.start() - before, 0)
        if spans and start <= spans[-1][1]:
            start, _ = spans.pop()
        spans.append((start, anchor.end() + after))
    return spans


def matches_in(spans: list[Span], pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for span in spans:
        yield from pattern.finditer(text, *span)
