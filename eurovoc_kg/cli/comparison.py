"""Prints two texts side by side."""

import shutil
import sys
import textwrap
from dataclasses import asdict
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli.options import Format
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import printable
from eurovoc_kg.cli.texts import highlighted

if TYPE_CHECKING:
    from eurovoc_kg.similarity.alignment import Comparison
    from eurovoc_kg.text.passages import Passage

_COLUMNS = ("same", "first_start", "first", "second_start", "second")
_WIDEST = 160


def print_comparison(found: "Comparison", layout: Format) -> None:
    if layout == Format.JSONL:
        print_rows((), [asdict(found)], layout)
    elif layout == Format.CSV:
        cells = (
            (x.same, x.first.start, x.first.marked(), x.second.start, x.second.marked())
            for x in found.passages
        )
        print_rows(_COLUMNS, [dict(zip(_COLUMNS, x, strict=True)) for x in cells], layout)
    else:
        _print_columns(found)


def _print_columns(found: "Comparison") -> None:
    """Passages that differ are shown in full. Of a run of equal ones, only the number is."""
    width = (min(shutil.get_terminal_size((100, 24)).columns, _WIDEST) - 3) // 2
    verdict = found.kind.capitalize() or "Not near-duplicates"
    print(
        f"{verdict}: overlap {found.overlap:.2f}, template overlap {found.template_overlap:.2f}\n"
    )
    heads = (
        f"{x.id} ({x.language}): {x.shared_words:,} of {counted(x.words, 'word')} shared"
        for x in (found.first, found.second)
    )
    _print_row([textwrap.wrap(printable(head), width) for head in heads], width)
    for same, run in groupby(found.passages, lambda pair: pair.same):
        pairs = list(run)
        if same:
            print(f"= {counted(len(pairs), 'passage')} the same =".center(2 * width + 3).rstrip())
            print()
        for pair in () if same else pairs:
            _print_row([_lines(pair.first, width), _lines(pair.second, width)], width)


def _lines(passage: "Passage", width: int) -> list[str]:
    """The passage wrapped, with what is shared in bold on a terminal, else between asterisks."""
    if not sys.stdout.isatty():
        return textwrap.wrap(printable(passage.marked()), width)
    lines, reached = [], 0
    plain = "".join(x if x.isprintable() else " " for x in passage.text)
    for line in textwrap.wrap(plain, width):
        start = plain.index(line, reached)
        reached = start + len(line)
        marks = [(max(a, start), min(b, reached)) for a, b in passage.marks]
        part = passage.of(plain, start, reached, [(a, b) for a, b in marks if a < b])
        lines.append(highlighted(part) + " " * (width - len(line)))
    return lines


def _print_row(sides: list[list[str]], width: int) -> None:
    for left, right in zip_longest(*sides, fillvalue=""):
        print(f"{left:{width}} | {right}".rstrip())
    print()
