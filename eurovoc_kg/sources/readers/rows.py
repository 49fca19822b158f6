"""The cells of a CSV, TSV or XLSX file, however it was saved."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from eurovoc_kg.base.decoding import MAX_TEXT, TOO_LONG, check_decoded, read_lines
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File

HEADER_WITHIN = 30
_MAX_WORKBOOK = 20 * MAX_TEXT


class Row(NamedTuple):
    location: str
    cells: list[str]
    fault: str = ""

    @property
    def is_blank(self) -> bool:
        return not self.fault and not any(map(str.strip, self.cells))


Sheet = Iterator[Row]
Fit = Callable[[list[str]], int]


def sheets(file: File, encoding: str, fit: Fit) -> Iterator[Sheet]:
    """The rows of each sheet. `fit` scores a row as a header, which selects the CSV separator."""
    with file.open() as stream:
        if file.suffix in (".xlsx", ".xlsm"):
            yield from _workbook(file.location, stream)
        else:
            yield _delimited(file.location, read_lines(stream, encoding), fit)


def _delimited(location: str, lines: Iterator[str], fit: Fit) -> Sheet:
    csv.field_size_limit(max(MAX_TEXT, csv.field_size_limit()))
    top = list(islice(lines, HEADER_WITHIN))

    def best_fit(separator: str, wrapped: bool = False) -> int:
        rows = (_cells(line[:5000], separator) for line in top)
        return max(fit(_cells(row[0]) if wrapped and row else row) for row in rows)

    separator = max(",;\t|", key=best_fit)
    numbered = enumerate(map(check_decoded, chain(top, lines)), start=1)
    # A spreadsheet that split some rows at their semicolons has padded the header with more.
    is_padded = separator == "," and top[0].endswith(";") and fit(_cells(top[0][:5000])) > 1
    if is_padded or best_fit(";", wrapped=True) > best_fit(separator):
        return _unwrapped(_parsed(location, numbered, ";"), fit)
    if best_fit(separator):
        return _parsed(location, numbered, separator)
    return _without_header(location, numbered, top)


def _cells(line: str, separator: str = ",") -> list[str]:
    return next(
        csv.reader([line.replace("\n", " ")], delimiter=separator, skipinitialspace=True), []
    )


def _parsed(location: str, numbered: Iterable[tuple[int, str]], separator: str) -> Sheet:
    taken: list[tuple[int, str]] = []
    given_back: deque[tuple[int, str]] = deque()
    source = iter(numbered)

    def lines() -> Iterator[str]:
        while numbered_line := given_back.popleft() if given_back else next(source, None):
            taken.append(numbered_line)
            yield numbered_line[1] + "\n"

    while True:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield Row(f"{location}, line {taken[0][0]}", cells, _fault(taken[-1][1]))
                taken.clear()
            return
        except csv.Error as error:
            number, line = taken[0]
            where = f"{location}, line {number}"
            if "field limit" in str(error):
                yield Row(where, [], TOO_LONG)
            elif len(taken) == 1 and line.count('"') % 2 == 0:
                # A cell starts with "quoted" words, in a file that was written without quoting.
                yield Row(where, line.split("\t") if separator == "\t" else _cells(line, separator))
            else:
                yield Row(where, [], "it has a quotation mark that is not closed")
            # The unclosed quotation included these lines, so they are parsed again.
            given_back.extendleft(reversed(taken[1:]))
            taken.clear()


def _unwrapped(rows: Sheet, fit: Fit) -> Sheet:
    """Repairs a CSV that a spreadsheet opened as a single column and saved that way.

    The first cell loses its quotation marks on the way, so it ends where the others fit.
    """
    width = 0
    for row in rows:
        line = ";".join(row.cells).rstrip(";")
        cells = _cells(line)
        if not width and fit(cells) > 1:
            width = len(cells)
        elif len(cells) > width > 0:
            ends = (comma.start() for comma in islice(re.finditer(",", line), 200))
            splits = ([line[:end], *_cells(line[end + 1 :])] for end in ends)
            cells = next((split for split in splits if len(split) == width), cells)
        yield row._replace(cells=cells)


def _without_header(location: str, numbered: Iterable[tuple[int, str]], top: list[str]) -> Sheet:
    """Rows of a file without a header. With tabs, it is Annif's TSV, which has no quoting."""
    if not any("\t" in line for line in top):
        yield from _parsed(location, numbered, max(",;", key="".join(top).count))
        return
    for number, line in numbered:
        cells = list(map(_unquoted, line.split("\t")))
        yield Row(f"{location}, line {number}", cells, _fault(line))


def _unquoted(cell: str) -> str:
    """Removes the quotation marks of a cell, but only if they enclose all of it."""
    inner = cell[1:-1]
    is_quoted = cell == f'"{inner}"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell


def _fault(line: str) -> str:
    return TOO_LONG if len(line) > MAX_TEXT else ""


def _workbook(location: str, stream: IO[bytes]) -> Iterator[Sheet]:
    import openpyxl

    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_WORKBOOK:
            raise InputError(f"it unpacks to more than the limit of {_MAX_WORKBOOK // 10**6} MB")
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which we do not read.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except (KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"it is not an Excel workbook ({error})") from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs write them wrong.
            yield _sheet_rows(f"{location}, sheet {sheet.title}", sheet)


def _sheet_rows(location: str, sheet: Any) -> Sheet:
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            yield Row(f"{location}, row {number}", list(map(_text, values)))
    except (ValueError, SyntaxError, IndexError) as error:
        raise InputError(f"it is damaged ({error})") from error


def _text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
