"""JSON documents: our own, Annif's, MultiEURLEX, and both layouts of EURLEX57K."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from eurovoc_kg.base.decoding import JSON_TOO_DEEP, check_line, read_lines
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.readers.fields import (
    check_subject_column,
    guessed_text,
    match_fields,
    split_subjects,
)
from eurovoc_kg.sources.readers.json_ld import is_json_ld
from eurovoc_kg.sources.reading import ContentIds, Located, Options, named
from eurovoc_kg.text.celex import act_title

_ACT_PARTS = ("header", "recitals", "main_body", "attachments")
NESTING_KEYS = ("metadata", *_ACT_PARTS)
"""Keys that hold fields or parts of the text."""


def read_json_lines(file: File, options: Options) -> Iterator[Located]:
    with file.open() as stream:
        lines = enumerate(read_lines(stream, options.encoding), start=1)
        filled = ((f"{file.location}, line {n}", line) for n, line in lines if line.strip())
        yield from documents_in(filled, options, _parsed, file)


def read_json(file: File, options: Options) -> Iterator[Located]:
    """One record, a list of records, or records one after another."""
    values = _values(file.text(options.encoding))
    if _is_linked_data(whole := values[0] if len(values) == 1 else values, options):
        yield from _linked_data(whole, file, options)
    elif len(values) == 1 and not isinstance(values[0], list):
        yield from (named(file, document) for document in _documents(values[0], options))
    else:
        numbered = enumerate(whole, start=1)
        yield from documents_in(((f"{file.location}, record {n}", x) for n, x in numbered), options)


def documents_in(
    located: Iterable[tuple[str, Any]],
    options: Options,
    parse: Callable[[Any], Any] = lambda x: x,
    file: File | None = None,
) -> Iterator[Located]:
    """Records without an id are given one, unless earlier records have ids of their own."""
    content_ids, has_ids = ContentIds(), False
    for location, written in located:
        try:
            record = parse(written)
            if file and _is_linked_data(record, options):
                yield from _linked_data(record, replace(file, location=location), options)
                continue
            for document in _documents(record, options):
                has_ids |= bool(document.id) and "document_id" not in record
                yield location, document if document.id or has_ids else content_ids(document)
        except InputError as error:
            yield LeftOut(location, str(error))


def _is_linked_data(value: Any, options: Options) -> bool:
    """With --column, JSON-LD is read as plain JSON."""
    return is_json_ld(value) and bool(options.select or not options.columns)


def _linked_data(value: Any, file: File, options: Options) -> Iterator[Located]:
    from eurovoc_kg.sources.readers.rdf import read_json_ld

    return read_json_ld(value, file, options)


def _parsed(line: str) -> Any:
    check_line(line)
    try:
        values = _values(line)
    except InputError as error:
        raise InputError(re.sub(r"line 1 (column \d+) \(char \d+\)", r"\1", str(error))) from error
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
    except RecursionError as error:
        raise InputError(JSON_TOO_DEEP) from error
    except ValueError as error:
        raise InputError(f"it is not valid JSON ({error})") from error
    return values or [None]


def _documents(record: Any, options: Options) -> list[Document]:
    if not isinstance(record, dict):
        raise InputError("it is not a JSON object")
    fields = {name.strip().lower(): value for name, value in record.items()}
    if "celex_id" in fields and not options.columns and not fields.keys().isdisjoint(_ACT_PARTS):
        return [_eurlex57k(fields)]
    if isinstance(fields.get("metadata"), dict):
        fields = {**fields["metadata"], **fields}
    names = list(fields)
    found = {f: fields[names[at]] for f, at in match_fields(names, options.columns).items()}
    if "subject" in fields and "subjects" not in options.columns:
        check_subject_column(names, [found.get("subjects")])
    texts = found.get("text")
    document = Document(
        id=_as_string(found.get("id"), "id"),
        text="" if isinstance(texts, dict) else _as_string(texts, "text"),
        language=_as_string(found.get("language"), "language"),
        title=_as_string(found.get("title"), "title"),
        date=_as_string(found.get("date"), "date"),
        subjects=_subjects(found.get("subjects")),
        # A Document that was written as JSON says itself what its empty list means.
        clears_subjects=found.get("subjects") == [] and bool(fields.get("clears_subjects", True)),
        guessed=guessed_text(names, options.columns),
    )
    return _versions(document, texts, options) if isinstance(texts, dict) else [document]


def _eurlex57k(fields: dict[str, Any]) -> Document:
    return Document(
        id=_as_string(fields.get("celex_id"), "celex_id"),
        text="\n".join(part for name in _ACT_PARTS for part in _strings(fields.get(name), name)),
        language="en",
        title=_as_string(fields.get("title"), "title"),
        subjects=_strings(fields.get("concepts"), "concepts")
        or _strings(fields.get("eurovoc_concepts"), "eurovoc_concepts"),
    )


def _versions(work: Document, texts: dict[str, Any], options: Options) -> list[Document]:
    """MultiEURLEX: a text for each language, or null where the act was never translated."""
    versions = []
    for language in options.versions or texts:
        if text := _as_string(texts.get(language), "text"):
            title = act_title(text[:3000].splitlines()) if work.is_celex else ""
            version = replace(work, text=text, language=language)
            guess = replace(version, title=title, guessed=("title",))
            versions.append(version if work.title else guess)
    return versions


def _subjects(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        return split_subjects(value)
    if isinstance(value, dict) and "all_levels" in value:
        # MultiEURLEX's numbered levels are derived ancestors, which nobody assigned.
        value = value["all_levels"]
    items = [
        item.get("uri") or item.get("id") or item.get("label", item)
        if isinstance(item, dict)
        else item
        for item in (value if isinstance(value, list) else [value])
    ]
    return _strings(items, "subjects")


def _strings(value: Any, name: str) -> tuple[str, ...]:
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
