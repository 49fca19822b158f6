"""A sheet with a row for each document, to read or to correct. `readers/sheet.py` takes it back."""

import csv
import io
import re
import secrets
from collections.abc import Iterable, Sequence
from math import ceil
from pathlib import Path
from typing import IO, Any

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import spreadsheet_text
from eurovoc_kg.catalogue.entries import CatalogueEntry, Heading
from eurovoc_kg.sources.readers.sheet import COLUMNS, RowCode, digest

_MOST_ROWS = 1_048_575
_LINE_HEIGHT, _MOST_LINES = 15, 12
_ONLY_IF_FILLED = ("other suggestions", "confirmed by", "confirmed on", "file")
_WIDTHS = {"id": 22, "title": 50, "descriptors": 55, "other suggestions": 55, "confirmed by": 16}
_WRAPPED = ("id", "title", "descriptors", "other suggestions")
_HELP = {
    "descriptors": "Correct the list here, with a semicolon between descriptors. "
    "Then save the sheet and give it to `eurovoc-kg add`.",
    "checked": "Put x here if the descriptors are right as they stand. "
    "A row that is neither edited nor checked changes nothing.",
    "status": "suggested: by the machine, and seen by nobody. assigned: came with the document. "
    "confirmed: settled by a person. open: has no descriptors.",
}
_EDITABLE = ("descriptors", "checked")


def write_csv(output: IO[bytes], entries: Sequence[CatalogueEntry]) -> None:
    columns, rows = _table(entries)
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([spreadsheet_text(row[name]) for name in columns] for row in rows)
    output.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the byte order mark.


def write_xlsx(output: IO[bytes], entries: Sequence[CatalogueEntry]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
    from openpyxl.styles.fonts import DEFAULT_FONT
    from openpyxl.utils import get_column_letter

    if len(entries) > _MOST_ROWS:
        raise InputError(f"A workbook holds at most {_MOST_ROWS:,} documents. Write CSV instead.")
    columns, rows = _table(entries)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Subjects")
    wrapped, yellow = Alignment(vertical="top", wrap_text=True), PatternFill("solid", "FFF9DB")
    for name, font, fill, alignment in (
        ("header", Font(DEFAULT_FONT.name, 11, b=True), PatternFill("solid", "DDE5F0"), wrapped),
        ("editable", DEFAULT_FONT, yellow, wrapped),
        ("wrapped", DEFAULT_FONT, None, wrapped),
        ("one line", DEFAULT_FONT, None, Alignment(vertical="top")),
    ):
        # The format @ keeps what is typed later as text, too.
        book.add_named_style(NamedStyle(name, font, fill, None, alignment, "@"))
    for number, name in enumerate(columns, start=1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width, column.hidden = _WIDTHS.get(name, 14), name == "row code"
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"

    def cell(name: str, text: str, is_header: bool = False) -> Any:
        made = WriteOnlyCell(sheet, text or None)
        made.data_type = "s" if text else "n"  # Not a formula, whatever it starts with.
        body = "editable" if name in _EDITABLE else "wrapped" if name in _WRAPPED else "one line"
        made.style = "header" if is_header else body
        if is_header and name in _HELP:
            made.comment = Comment(_HELP[name], "eurovoc-kg", height=110, width=320)
        elif name == "file" and Path(text).is_absolute():
            made.hyperlink = Path(text).as_uri()
        return made

    sheet.append([cell(name, name, is_header=True) for name in columns])
    for number, row in enumerate(rows, start=2):
        # Not every program fits a row to its text. Half a line is spare, as words wrap early.
        lines = max(ceil(len(row[name]) / _WIDTHS[name] + 0.5) for name in _WRAPPED)
        sheet.row_dimensions[number].height = _LINE_HEIGHT * min(lines, _MOST_LINES)
        sheet.append([cell(name, row[name]) for name in columns])
    book.save(output)


def _table(entries: Sequence[CatalogueEntry]) -> tuple[list[str], list[dict[str, str]]]:
    sheet = secrets.token_hex(3)
    rows = [_row(entry, sheet) for entry in entries]
    return [x for x in COLUMNS if x not in _ONLY_IF_FILLED or any(row[x] for row in rows)], rows


def _row(entry: CatalogueEntry, sheet: str) -> dict[str, str]:
    document, labels = entry.document, _labels(entry.headings)
    held = digest(entry.subjects) if entry.is_held else ""
    code = RowCode(
        *document.key, entry.label_language, entry.fingerprint, digest(labels), held, sheet
    )
    return {
        "id": document.id,
        "title": entry.title,
        "descriptors": "; ".join(labels),
        "checked": "",
        "status": entry.status,
        "other suggestions": "; ".join(_labels(entry.other_suggestions)),
        "language": document.language,
        "date": document.date,
        "uris": " ".join(heading.iri for heading in entry.headings),
        "confirmed by": entry.who,
        "confirmed on": entry.day,
        "file": entry.file,
        "row code": str(code),
    }


def _labels(headings: Iterable[Heading]) -> list[str]:
    """Without the characters that separate them. Punctuation does not matter to a lookup."""
    return [re.sub("[;|]", ",", heading.label) for heading in headings]
