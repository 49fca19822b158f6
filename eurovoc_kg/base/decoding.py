"""Decoding files: as UTF-8, unless a byte order mark or the user names another encoding."""

import io
import re
from collections.abc import Iterator
from typing import IO

import webencodings

from eurovoc_kg.base.errors import InputError

MAX_TEXT = 50_000_000
TOO_LONG = f"it is longer than the limit of {MAX_TEXT // 10**6} million characters"
# libxml2 and Python's JSON parser give up a little beyond these depths.
MARKUP_TOO_DEEP = "its markup is nested deeper than the limit of 2,000 levels"
JSON_TOO_DEEP = "its JSON is nested deeper than the limit of 500 levels"

ENCODING_HINT = ", or name its encoding"

UNDECODED = re.compile("[\udc80-\udcff\x00]")


def decoded_chunks(file: IO[bytes], encoding: str = "utf-8") -> Iterator[str]:
    """The text in pieces. Undecodable bytes become surrogates, which `check_decoded` finds."""
    blocks = iter(lambda: file.read(1 << 20), b"")
    chunks: Iterator[str] = webencodings.iter_decode(blocks, encoding, "surrogateescape")[0]
    return chunks


def check_decoded(text: str) -> str:
    """Returns the text, or raises InputError if it has undecoded bytes."""
    # Both tests are many times faster than a search for UNDECODED.
    if "\x00" in text or not _is_encodable(text):
        cause = "holds a zero byte, so it is" if "\x00" in text else "is"
        raise InputError(
            f"it {cause} not UTF-8 text. Save it as UTF-8{ENCODING_HINT}{_readings(text)}"
        )
    return text


def check_line(line: str) -> str:
    """Returns a line from `read_lines`, or raises InputError if it is too long or not text."""
    if len(line) > MAX_TEXT:
        raise InputError(TOO_LONG)
    return check_decoded(line)


def _is_encodable(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def _readings(text: str) -> str:
    """The end of the error message: the first bad word as two common encodings read it."""
    if "\x00" in text or not (found := UNDECODED.search(text)):
        return " with --encoding"
    around = text[max(found.start() - 20, 0) : found.end() + 20].split()
    word = next(filter(UNDECODED.search, around)).encode(errors="surrogateescape")
    windows, mac = (" ".join(word.decode(x, "replace").split()) for x in ("cp1252", "mac_roman"))
    return f": --encoding windows-1252 reads {windows!r}, --encoding macintosh reads {mac!r}"


def read_text(file: IO[bytes], encoding: str = "utf-8") -> str:
    return check_decoded(read_unchecked(file, encoding))


def read_unchecked(file: IO[bytes], encoding: str) -> str:
    chunks, length = [], 0
    for chunk in decoded_chunks(file, encoding):
        length += len(chunk)
        if length > MAX_TEXT:
            raise InputError(TOO_LONG)
        chunks.append(chunk)
    return "".join(chunks)


def read_lines(file: IO[bytes], encoding: str = "utf-8") -> Iterator[str]:
    """The lines, whatever their line ending. A line over MAX_TEXT is cut, to limit memory."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    for chunk in decoded_chunks(file, encoding):
        first, *others = newlines.decode(chunk).split("\n")
        *lines, rest = (rest + first)[: MAX_TEXT + 1], *others
        yield from lines
    yield rest
