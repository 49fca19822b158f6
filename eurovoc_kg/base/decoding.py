"""Bytes into text, for every reader: UTF-8, or what a byte order mark or the user says."""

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

UNDECODED = re.compile("[\udc80-\udcff\x00]")


def decoded_chunks(file: IO[bytes], encoding: str = "utf-8") -> Iterator[str]:
    """The text in pieces. Bytes that do not fit are kept for `check_decoded` to find."""
    blocks = iter(lambda: file.read(1 << 20), b"")
    chunks: Iterator[str] = webencodings.iter_decode(blocks, encoding, "surrogateescape")[0]
    return chunks


def check_decoded(text: str) -> str:
    # Both tests are many times faster than the search.
    if "\x00" in text or not _is_encodable(text):
        cause = "holds a zero byte, so it is" if "\x00" in text else "is"
        raise InputError(
            f"it {cause} not UTF-8 text. Save it as UTF-8, or name its encoding" + _readings(text)
        )
    return text


def _is_encodable(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def _readings(text: str) -> str:
    """The first doubtful word in the two usual encodings, for the user to see which is right."""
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
    """Lines under any line ending. One past the limit is cut there, which bounds memory."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    for chunk in decoded_chunks(file, encoding):
        first, *others = newlines.decode(chunk).split("\n")
        *lines, rest = (rest + first)[: MAX_TEXT + 1], *others
        yield from lines
    yield rest
