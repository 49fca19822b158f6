"""Rows on standard output: a table for people, CSV or JSON lines for programs."""

import csv
import json
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from eurovoc_kg.base.messages import spreadsheet_text
from eurovoc_kg.cli.options import Format
from eurovoc_kg.cli.terminal import note, printable

if TYPE_CHECKING:
    from eurovoc_kg.graph.results import Result

# Laying out a table takes Rich about a millisecond a row.
_MOST_ROWS_LAID_OUT = 2000


def print_result(result: "Result", layout: Format) -> None:
    if result.form == "graph" and layout == Format.TABLE:
        print(result.to_turtle(), end="")
    else:
        rows = result.abbreviated() if layout == Format.TABLE else result
        print_rows(result.columns, rows, layout)


def print_rows(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], layout: Format) -> None:
    if layout == Format.JSONL:
        for row in rows:
            print(json.dumps(row, ensure_ascii=False))
    elif layout == Format.CSV:
        sys.stdout.reconfigure(newline="")  # type: ignore[union-attr]
        writer = csv.writer(sys.stdout)
        writer.writerow(columns)
        writer.writerows([_csv_cell(row[column]) for column in columns] for row in rows)
    else:
        _print_table(columns, [[_text(row[column]) for column in columns] for row in rows])


def rounded(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row with its fractions rounded to four decimals."""
    return {name: round(x, 4) if isinstance(x, float) else x for name, x in row.items()}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _csv_cell(value: Any) -> str:
    return spreadsheet_text(value) if isinstance(value, str) else _text(value)


def _print_table(columns: Sequence[str], rows: list[list[str]]) -> None:
    cells = [list(map(printable, row)) for row in (columns, *rows)]
    if not rows:
        note("No results.")
    elif sys.stdout.isatty() and len(rows) <= _MOST_ROWS_LAID_OUT:
        _print_wrapped(cells)
    else:
        widths = [min(max(map(len, column)), 80) for column in zip(*cells, strict=True)]
        for row in cells:
            print("  ".join(map(str.ljust, row, widths)).rstrip())


def _print_wrapped(cells: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    headers = (Column(name, overflow="fold") for name in cells[0])
    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in cells[1:]:
        table.add_row(*row)
    width = shutil.get_terminal_size().columns
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
