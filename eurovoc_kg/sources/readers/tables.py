"""Tables: a document a row. One without texts describes documents that come from elsewhere."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.sources.dates import is_day_first, iso_date
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.readers.fields import (
    check_subject_column,
    codes_in,
    guessed_text,
    match_fields,
    no_known_column,
    plain_name,
    split_subjects,
    subject_columns,
)
from eurovoc_kg.sources.readers.missing import MISSING, without_missing
from eurovoc_kg.sources.readers.rows import HEADER_WITHIN, Row, sheets
from eurovoc_kg.sources.readers.sheet import is_sheet, read_sheet
from eurovoc_kg.sources.reading import ContentIds, Located, Options
from eurovoc_kg.text.celex import celex_number

logger = logging.getLogger(__name__)


@dataclass
class _Table:
    positions: dict[str, int]
    header: list[str]
    """Empty if the file has none."""
    rows: Iterator[Row]

    @property
    def describes(self) -> bool:
        return "text" not in self.positions and "id" in self.positions


def describes(file: File, options: Options) -> bool:
    """Whether it has ids and no texts, like a search export or a list of ids and descriptors."""
    return all(table.describes for table in _tables(file, options))


def read(file: File, options: Options) -> Iterator[Located]:
    content_ids = ContentIds()
    for table in _tables(file, options):
        if is_sheet(table.header):
            yield read_sheet(file.location, table.header, table.rows)
            continue
        _note_unread_columns(file, table)
        found = [_document(row, table) for row in table.rows]
        emptied = without_missing([item[1] for item in found if not isinstance(item, LeftOut)])
        found = [x if isinstance(x, LeftOut) else (x[0], emptied(x[1])) for x in found]
        rows = [item[1] for item in found if not isinstance(item, LeftOut)]
        if "subjects" not in options.columns:
            check_subject_column(table.header, (x for row in rows for x in row.subjects))
            _note_other_subjects(file, table)
        guessed = guessed_text(table.header, options.columns)
        dates = (row.date for row in rows)
        day_first = is_day_first(dates) if options.day_first is None else options.day_first
        for item in found:
            if isinstance(item, LeftOut):
                yield item
                continue
            location, document = item
            try:
                document = replace(
                    document, date=iso_date(document.date, day_first), guessed=guessed
                )
            except InputError as error:
                yield LeftOut(location, str(error))
                continue
            yield location, document if "id" in table.positions else content_ids(document)


def _note_other_subjects(file: File, table: _Table) -> None:
    names = subject_columns(table.header)
    if len(names) > 1 and "subjects" in table.positions:
        logger.info(
            "%s: the subjects are read from %r, and not from %s. --column subjects=NAME chooses.",
            *(file.location, names[0], first_few(list(map(repr, names[1:])))),
        )


def _note_unread_columns(file: File, table: _Table) -> None:
    """Logs the unread columns if the text or subjects are missing: they may be among them."""
    used = {*table.positions.values(), *_subject_positions(table, len(table.header))}
    unread = [repr(name) for at, name in enumerate(table.header) if name.strip() and at not in used]
    missing = [field for field in ("text", "subjects") if field not in table.positions]
    if unread and missing:
        logger.info(
            "%s has no %s under a usual name. To read one of %s, give --column %s=NAME.",
            *(file.location, " or ".join(missing), first_few(unread), missing[0]),
        )


def _tables(file: File, options: Options) -> Iterator[_Table]:
    def fit(cells: list[str]) -> int:
        found = match_fields(cells, options.columns).keys()
        only_dates = found == {"id", "date"} and sum(map(bool, cells)) == 2
        is_enough = found & {"text", "title"} or found >= {"id", "subjects"} or only_dates
        return len(found) if is_enough and found >= options.columns.keys() else 0

    first: list[Row] = []
    any_table = False
    for sheet in sheets(file, options.encoding, fit):
        rows = (row for row in sheet if not row.is_blank)
        top = list(islice(rows, HEADER_WITHIN))
        first = first or top
        at = max(range(len(top)), key=lambda n: fit(top[n].cells), default=0)
        guessed = {} if options.columns else _positions_without_header(top)
        # In a table without a header, a single word such as "Summary" is a text.
        if top and fit(top[at].cells) > (1 if guessed and at else 0):
            header = top[at].cells
            positions = match_fields(header, options.columns)
            table = _Table(positions, header, chain(top[at + 1 :], rows))
        elif guessed:
            table = _Table(guessed, [], chain(top, rows))
        else:
            continue
        any_table = True
        yield table
    if not any_table:
        raise InputError(_why_no_table(first, options))


def _positions_without_header(top: list[Row]) -> dict[str, int]:
    """The columns of a table without a header: text and subjects (Annif), or id and subjects."""
    pairs = [row.cells for row in top if len(row.cells) > 1 and row.cells[1].strip()]
    pairs = [cells for cells in pairs if cells[1].strip() not in MISSING]
    coded = [cells for cells in pairs if codes_in(cells[1])]
    if pairs and all(celex_number(cells[0]) for cells in pairs):
        return {"id": 0, "subjects": 1} if all(len(c[1]) < 500 for c in pairs) else {}
    # A first row unlike the others is a header that we do not know: its figures may be years.
    if len(coded) * 2 <= len(pairs) or coded[0] is not pairs[0]:
        return {}
    are_ids = all(len(cells[0].split()) == 1 for cells in coded) and (
        any(map(str.isdigit, coded[0][0])) or "<" not in coded[0][1]
    )
    return {"id" if are_ids else "text": 0, "subjects": 1}


def _why_no_table(top: list[Row], options: Options) -> str:
    if not top:
        return "it is empty"
    return no_known_column(max((row.cells for row in top[:5]), key=len), options.columns)


def _document(row: Row, table: _Table) -> Located:
    cells = [cell.strip() for cell in row.cells]
    width = len(table.header)
    if row.fault:
        return LeftOut(row.location, row.fault)
    if width and any(cells[width:]):
        return LeftOut(row.location, f"it has {len(cells)} cells, and the header has {width}")
    if not width and not table.describes and any(cells[2:]):
        return LeftOut(row.location, "it has more than a text and its subjects: is a tab astray?")
    if len(cells) == 1 and len(table.positions) > 1:
        return LeftOut(row.location, "it has no tab or other separator, and so only one cell")
    values = {field: cells[at] for field, at in table.positions.items() if at < len(cells)}
    try:
        listed = [split_subjects(cells[at]) for at in _subject_positions(table, len(cells))]
    except InputError as error:
        return LeftOut(row.location, str(error))
    subjects, clears = tuple(chain.from_iterable(listed)), values.pop("subjects", "") == "[]"
    fields: dict[str, Any] = {"id": "", "text": "", **values}
    return row.location, Document(**fields, subjects=subjects, clears_subjects=clears)


def _subject_positions(table: _Table, width: int) -> list[int]:
    """The positions of all columns of subjects: Descriptor, Descriptor 2, Descriptor 3."""
    if "subjects" not in table.positions:
        return []
    first = table.positions["subjects"]
    if not table.header:
        return list(range(first, width if table.describes else min(first + 1, width)))
    names = [plain_name(name).rstrip("0123456789") for name in table.header[:width]]
    return [at for at, name in enumerate(names) if first < width and name == names[first]]
