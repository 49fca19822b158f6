"""JSON documents: our own JSONL, and both layouts of EURLEX57K."""

import json
import re
from collections.abc import Iterator
from typing import Any

from eurovoc_kg.decoding import MAX_TEXT, TOO_LONG, check_decoded, read_lines, read_text
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.sources.files import File, LeftOut

_ACT_PARTS = ("header", "recitals", "main_body", "attachments")
Located = tuple[str, Document] | LeftOut


def read_json_lines(file: File, encoding: str) -> Iterator[Located]:
    with file.open() as stream:
        for number, line in enumerate(read_lines(stream, encoding), start=1):
            if not line.strip():
                continue
            location = f"{file.location}, line {number}"
            try:
                if len(line) > MAX_TEXT:
                    raise InputError(TOO_LONG)
                yield location, _document(_parsed(check_decoded(line)))
            except InputError as error:
                yield LeftOut(location, str(error))


def read_json(file: File, encoding: str) -> Iterator[Located]:
    """One record, a list of records, or records one after another."""
    with file.open() as stream:
        values = _values(read_text(stream, encoding))
    records = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    for number, record in enumerate(records, start=1):
        location = file.location if len(records) == 1 else f"{file.location}, record {number}"
        try:
            yield location, _document(record)
        except InputError as error:
            yield LeftOut(location, str(error))


def _parsed(line: str) -> Any:
    values = _values(line)
    if len(values) > 1:
        raise InputError("it is not one JSON record on a line of its own")
    return values[0]


def _values(text: str) -> list[Any]:
    decoder, space = json.JSONDecoder(strict=False), re.compile(r"[\s\ufeff]*")
    values, position = [], 0
    try:
        while (gap := space.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error})") from error
    return values or [None]


def _document(record: Any) -> Document:
    if not isinstance(record, dict):
        raise InputError("it is not a JSON object")
    fields = {name.strip().lower(): value for name, value in record.items()}
    if "celex_id" in fields and not fields.keys().isdisjoint(_ACT_PARTS):
        return Document(
            id=_scalar(fields, "celex_id"),
            text="\n".join(part for name in _ACT_PARTS for part in _strings(fields, name)),
            language="en",
            title=_scalar(fields, "title"),
            subjects=_strings(fields, "concepts") or _strings(fields, "eurovoc_concepts"),
        )
    return Document(
        id=_scalar(fields, "id"),
        text=_scalar(fields, "text"),
        language=_scalar(fields, "language"),
        title=_scalar(fields, "title"),
        date=_scalar(fields, "date"),
        subjects=_strings(fields, "subjects"),
    )


def _scalar(fields: dict[str, Any], name: str) -> str:
    return _as_string(fields.get(name), name)


def _strings(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    value = fields.get(name)
    items = (_as_string(item, name) for item in (value if isinstance(value, list) else [value]))
    return tuple(item for item in items if item)


def _as_string(value: Any, name: str) -> str:
    # Data frames write a missing value as NaN, and whole numbers beside it as 1006.0.
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"its {name} is not text")
    return str(value)
