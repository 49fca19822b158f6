"""Plain text: one document a file, named after it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from eurovoc_kg.decoding import read_text
from eurovoc_kg.document import Document
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.records import Located


def read_plain_text(file: File, encoding: str) -> Iterator[Located]:
    with file.open() as stream:
        text = read_text(stream, encoding)
    origin = hashlib.sha256(bytes(Path(file.location).resolve())).hexdigest()[:8]
    yield file.location, Document(str(file.name.with_suffix("")), text, origin=origin)
