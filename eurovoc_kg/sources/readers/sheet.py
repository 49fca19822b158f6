"""A sheet of subjects that `suggest` or `catalogue` wrote, after a person has edited it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.readers.fields import plain_name
from eurovoc_kg.sources.readers.rows import Row
from eurovoc_kg.thesaurus.lookup import name_keys

COLUMNS = (
    *("id", "title", "descriptors", "checked", "status", "other suggestions", "language", "date"),
    *("uris", "confirmed by", "confirmed on", "file", "row code"),
)
_NAMES = frozenset(map(plain_name, COLUMNS))
# With the words that a spreadsheet in another language saves for a tick box.
_YES = re.compile(
    "[xхχ×✓✔☑✅vy1]|ok|yes|ja|oui|s[iíì]|sim|tak|[aá]no|da|igen|kyllä|jah|taip|jā|iva|ναι|да"
    "|true|wahr|vrai|waar|vero|verdadei?ro|pra[vw]da|san[td]|tosi|igaz"
)
_NO = re.compile("|0|no|fals[eo]|falsch|faux|onwaar|fałsz|nepravda|falskt?|epätosi|hamis")
# What a spreadsheet makes of an id in CSV that looks like a number, a date or a time.
_CONVERTED = re.compile(r"(?=.*\d)[\W\d]*(?:[^\W\d]{1,5}[\W\d]*)?")


class RowCode(NamedTuple):
    """What a row said when it was written. It tells edited rows from untouched and stale ones."""

    id: str
    language: str
    label_language: str
    text: str
    """The fingerprint of the document."""
    descriptors: str
    """The `digest` of the labels in the row."""
    subjects: str
    """The `digest` of the IRIs that the document had; empty if it was not in the workspace."""
    sheet: str
    """Random, and the same in all rows that were written together."""

    def __str__(self) -> str:
        return ":".join(["ekg", *(quote(part, safe="") for part in self)])

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        prefix, *parts = cell.split(":")
        return cls(*map(unquote, parts)) if prefix == "ekg" and len(parts) == 7 else None


class SheetRow(NamedTuple):
    """A row that a person edited or checked."""

    location: str
    id: str
    language: str
    title: str
    descriptors: Sequence[str]
    uris: Sequence[str]
    """Of the descriptors as they were written."""
    is_suggested: bool
    file: str
    code: RowCode | None
    """None for a row that the person added."""


@dataclass(frozen=True)
class ReturnedSheet(LeftOut):
    """Holds no documents, so every command leaves it out but `add`, which takes its rows."""

    rows: Sequence[SheetRow] = ()
    faults: Sequence[LeftOut] = ()
    untouched: int = 0
    has_notes: bool = False
    """Whether someone has filled columns of their own."""


def digest(names: Iterable[str]) -> str:
    """A hash of the names that their order, case and punctuation do not change."""
    keys = sorted(set(filter(None, name_keys(names))))
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:10]


def is_sheet(header: Sequence[str]) -> bool:
    names = set(map(plain_name, header))
    # Even with columns deleted, since a plain table's descriptors all count as people's.
    is_trimmed = {"descriptors", "checked"} <= names and names <= {"", *_NAMES}
    return "rowcode" in names or {"descriptors", "status", "uris"} <= names or is_trimmed


def read_sheet(location: str, header: Sequence[str], rows: Iterable[Row]) -> LeftOut:
    names = list(map(plain_name, header))
    if missing := [name for name in ("id", "descriptors") if name not in names]:
        return LeftOut(location, f"it has lost its column {missing[0]!r}. Give it that name again")
    table = [(row, _named_cells(names, row)) for row in rows]
    found = [
        _reviewed(row, cells, code, len(names), "rowcode" in names)
        for (row, cells), code in zip(table, _codes([cells for _, cells in table]), strict=True)
    ]
    return ReturnedSheet(
        location,
        "it is a sheet of subjects, which only `add` and `build` take",
        [x for x in found if isinstance(x, SheetRow)],
        [x for x in found if isinstance(x, LeftOut)],
        found.count(None),
        any(cells[name] for _, cells in table for name in cells.keys() - _NAMES),
    )


def _named_cells(names: list[str], row: Row) -> dict[str, str]:
    cells = dict.fromkeys(_NAMES, "")
    # The apostrophe keeps a spreadsheet from running a cell of CSV as a formula.
    texts = (re.sub(r"^'(?=\s*[=+@-])", "", cell).strip() for cell in row.cells)
    return cells | dict(reversed(list(zip(names, texts, strict=False))))


def _codes(table: list[dict[str, str]]) -> Iterator[RowCode | None]:
    """Each row's code. The id decides, as rows may be copied, or sorted without the last column."""
    own = [RowCode.parse(cells["rowcode"]) for cells in table]
    by_key = {(code.id, code.language): code for code in own if code}
    in_place = {code for code, x in zip(own, table, strict=True) if code and code.id == x["id"]}
    named = {(cells["id"], cells["language"]) for cells in table}
    for cells, code in zip(table, own, strict=True):
        key = cells["id"], cells["language"]
        if code and code.id == cells["id"] and cells["language"] in ("", code.language):
            yield code
        elif code and code not in in_place and _is_converted(code.id, cells["id"]):
            is_elsewhere = (code.id, code.language) in named and key in by_key
            yield by_key[key] if is_elsewhere else code
        else:
            yield by_key.get(key)


def _is_converted(written: str, cell: str) -> bool:
    """Whether a spreadsheet may have turned this id into that cell, as 0012 into 12."""
    is_formula = written.startswith(("=", "+", "-", "@"))
    return is_formula or bool(_CONVERTED.fullmatch(written) and _CONVERTED.fullmatch(cell))


def _reviewed(
    row: Row, cells: dict[str, str], code: RowCode | None, width: int, has_codes: bool
) -> SheetRow | LeftOut | None:
    """The row if a person has edited or checked it, and else None."""
    if row.fault or any(row.cells[width:]):
        return LeftOut(row.location, row.fault or "it has more cells than the header")
    names = [x.strip() for x in re.split(r"[;|\n]", cells["descriptors"]) if x.strip()]
    mark = cells["checked"].casefold()
    is_checked = _YES.fullmatch(mark)
    if not is_checked and not _NO.fullmatch(mark):
        return LeftOut(row.location, f"its cell 'checked' says {mark!r}. Write x, or nothing")
    # Without its code, a row that we wrote may be a machine's guess or stale.
    is_ours = bool(cells["status"] or cells["uris"] or cells["rowcode"]) or not has_codes
    is_edited = digest(names) != code.descriptors if code else bool(names) and not is_ours
    if not is_edited and not is_checked:
        if code or not is_ours or not names:
            return None
        return LeftOut(
            row.location,
            "its row code is missing or does not fit. If it is right, put x under 'checked'",
        )
    if not names and not is_checked:
        return LeftOut(
            row.location, "it has no descriptors. If that is right, put x under 'checked'"
        )
    key = (code.id, code.language) if code else (cells["id"], cells["language"])
    uris, is_suggested = cells["uris"].split(), plain_name(cells["status"]) == "suggested"
    return SheetRow(
        row.location, *key, cells["title"], names, uris, is_suggested, cells["file"], code
    )
