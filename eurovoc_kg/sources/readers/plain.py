"""Plain text: one document a file, named after it."""

from collections.abc import Iterator

from eurovoc_kg.base.decoding import read_text
from eurovoc_kg.base.document import Document
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.reading import Located, Options, named


def read(file: File, options: Options) -> Iterator[Located]:
    with file.open() as stream:
        text = read_text(stream, file.charset or options.encoding)
    yield named(file, Document("", text))
