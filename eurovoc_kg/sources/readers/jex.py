"""JEX's compact format: a line such as `1006 2771 # 31990R0001`, then the text on one line."""

import re
from collections.abc import Iterator

from eurovoc_kg.base.decoding import check_line, read_lines
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.reading import Located, Options

_DESCRIPTOR = re.compile(r"\d+|c_[0-9a-f]+")
_PARAGRAPH = re.compile(r"\s*</?[pP]>\s*")


def is_compact(head: str) -> bool:
    """Whether a text file opens like this format. "2024 Annual Report" alone must not."""
    lines = [line.split() for line in head.splitlines() if line.strip()]
    headers = lines[:-1:2]
    if not headers or not _is_header(headers[0]) or len(headers[0]) < 3:
        return False
    *descriptors, mark, name = headers[0]
    if mark == "#":
        return True
    if len(headers) == 1:
        return len(descriptors) > 1 and any(map(str.isdigit, name))
    have_one_mark = all(tokens[-2:-1] == [mark] for tokens in headers)
    return all(map(_is_header, headers)) and (have_one_mark or any(map(str.isdigit, name)))


def read(file: File, options: Options) -> Iterator[Located]:
    header: list[str] = []
    location = file.location
    with file.open() as stream:
        for number, line in enumerate(read_lines(stream, options.encoding), start=1):
            if not line.strip():
                continue
            tokens = line.split() if len(line) < 2000 else []
            # After a header, a line counts as another header only if it has the same mark.
            if _is_header(tokens) and (not header or tokens[-2] == header[-2]):
                if header:
                    yield LeftOut(location, "it has no text")
                header, location = tokens, f"{file.location}, line {number}"
            elif header:
                yield _record(location, header, line)
                header = []
            else:
                reason = "it is not a line of descriptor ids that ends with # and a document's id"
                yield LeftOut(f"{file.location}, line {number}", reason)
    if header:
        yield LeftOut(location, "it has no text")


def _is_header(tokens: list[str]) -> bool:
    return len(tokens) >= 2 and all(map(_DESCRIPTOR.fullmatch, tokens[:-2]))


def _record(location: str, header: list[str], line: str) -> Located:
    try:
        text = _PARAGRAPH.sub("\n", check_line(line)).replace("\n\n", "\n")
    except InputError as error:
        return LeftOut(location, str(error))
    return location, Document(header[-1], text, subjects=tuple(header[:-2]))
