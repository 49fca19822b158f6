"""What R, pandas, spreadsheets and databases write in a cell that has no value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from eurovoc_kg.base.document import Document
from eurovoc_kg.text.celex import celex_number

MISSING = frozenset(
    (
        "NA",
        "N/A",
        "n/a",
        "N/a",
        "#N/A",
        "<NA>",
        "NaN",
        "nan",
        "NaT",
        "NULL",
        "null",
        "None",
        "\\N",
        "-",
    )
)
_WHOLE_NUMBER = re.compile(r"\d+\.0")
_COUNTRY = re.compile("[A-Z]{2}")


def without_missing(rows: Sequence[Document]) -> Callable[[Document], Document]:
    """A function that empties such cells in a row of this table.

    NA stays a subject among country codes, and an id unless the other ids are all numbers.
    """
    subjects = {subject for row in rows for subject in row.subjects} - MISSING
    are_countries = 2 * sum(map(bool, map(_COUNTRY.fullmatch, subjects))) > len(subjects)
    no_subjects = MISSING - {"NA"} if are_countries else MISSING
    ids = {row.id for row in rows if row.id}
    others = ids - MISSING
    # For one gap, a data frame writes all the numbers of its column as 101.0.
    are_floats = bool(others) and all(map(_WHOLE_NUMBER.fullmatch, others))
    are_numbers = are_floats or (
        others and others != ids and all(x.isdigit() or celex_number(x) for x in others)
    )
    fields = ("text", "title", "language", "date", *(["id"] if are_numbers else []))

    def emptied(row: Document) -> Document:
        row = replace(row, id=row.id.removesuffix(".0")) if are_floats else row
        empty = {name: "" for name in fields if getattr(row, name) in MISSING}
        subjects = tuple(subject for subject in row.subjects if subject not in no_subjects)
        return replace(row, subjects=subjects, **empty)  # type: ignore[arg-type]

    return emptied
