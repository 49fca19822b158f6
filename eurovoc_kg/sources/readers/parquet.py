"""Parquet: a document a row, with the fields of a JSON record."""

import datetime
import json
from collections.abc import Iterator
from io import SEEK_END
from typing import Any

from arro3.io import read_parquet

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.fields import match_fields, no_known_column
from eurovoc_kg.sources.readers.records import NESTING_KEYS, documents_in
from eurovoc_kg.sources.reading import Located, Options

Record = dict[str, Any]

_ROWS_AT_ONCE = 100
_LABELS, _IDS = "eurovoc_concepts", "eurovoc_concepts_ids"


def read(file: File, options: Options) -> Iterator[Located]:
    rows = enumerate(_records(file, options), start=1)
    return documents_in(((f"{file.location}, row {n}", row) for n, row in rows), options)


def _records(file: File, options: Options) -> Iterator[Record]:
    with file.open() as stream:
        # Checked here, because arro3 would print a Rust panic.
        stream.seek(max(0, stream.seek(0, SEEK_END) - 4))
        if stream.read() != b"PAR1":
            raise InputError("it is truncated, encrypted or not Parquet")
        try:
            reader = read_parquet(stream, batch_size=_ROWS_AT_ONCE)
            names, classes = reader.schema.names, _class_names(reader.schema.metadata)
            for batch in (batch for batch in reader if batch.num_rows):
                columns = {x: _plain(batch[x].to_pylist()) for x in _wanted(names, options)}
                for name in classes.keys() & columns.keys():
                    columns[name] = _named(columns[name], classes[name])
                for values in zip(*columns.values(), strict=True):
                    record = dict(zip(columns, values, strict=True))
                    is_eurlex = _IDS in record and "subjects" not in options.columns
                    yield _eurlex(record) if is_eurlex else record
        except (InputError, GeneratorExit, KeyboardInterrupt, SystemExit, MemoryError):
            raise
        except BaseException as error:  # A panic in arro3 is no Exception.
            raise InputError(f"it is damaged ({error})") from error


def _wanted(names: list[str], options: Options) -> list[str]:
    """The columns to convert. Others, such as embeddings, would only cost time."""
    fields = match_fields(names, options.columns)
    nesting = [name for name in names if name.lower() in NESTING_KEYS]
    has_content = nesting or fields.keys() & {"text", "title"} or fields.keys() > {"id"}
    if not has_content or not (nesting or fields.keys() >= options.columns.keys()):
        raise InputError(no_known_column(names, options.columns))
    return [name for name in names if name in (*nesting, _IDS) or match_fields([name], {})] + [
        names[at] for at in fields.values()
    ]


def _plain(value: Any) -> Any:
    """The value as JSON would hold it."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    return value.decode() if isinstance(value, bytes) else value


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Hugging Face stores a label as its position in a list, which would pass for an id."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    inner = {name: x.get("feature", x) for name, x in features.items() if isinstance(x, dict)}
    return {name: x["names"] for name, x in inner.items() if x.get("_type") == "ClassLabel"}


def _named(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    return None if value is None or value < 0 else names[value]


def _eurlex(record: Record) -> Record:
    """A row of the data set do-me/EUR-LEX. Its ids were looked up from its labels, and some failed.

    Empty values are dropped, so that a publication without a CELEX number is named by its URL.
    """
    ids, labels = record.pop(_IDS) or [], record.get(_LABELS) or []
    record[_LABELS] = ids if len(ids) >= len(labels) else [*ids, *labels]
    return {name: value for name, value in record.items() if value}
