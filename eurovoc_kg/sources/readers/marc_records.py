"""The records in a MARC 21 or MARCXML file, as Unicode."""

import re
from collections.abc import Iterator
from typing import IO

import webencodings
from lxml import etree
from pymarc import Field, Indicators, Leader, Record, Subfield, marc8_to_unicode
from pymarc.exceptions import PymarcException

from eurovoc_kg.base.decoding import MAX_TEXT
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.readers.markup import Element

END_OF_RECORD = b"\x1d"
_BETWEEN_RECORDS = b" \t\r\n\x00\x1a\xef\xbb\xbf"
_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{2,5});")
# MARC-8 has an accent before its letter, where Latin-1 has a letter that can end a word.
_ACCENT_ALONE = re.compile(rb"[\xe0-\xfe](?![A-Za-z\xa1-\xbf\xe0-\xfe])")
MARC8 = "marc-8"


def split_records(stream: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each record, after the line breaks or padding before it. The last may be empty.

    Lengths in leaders are not used, so that one damaged record does not hide the others.
    """
    rest = b""
    for block in iter(lambda: stream.read(1 << 20), b""):
        *whole, rest = (rest + block).split(END_OF_RECORD)
        yield from (_with_padding(content + END_OF_RECORD) for content in whole)
        if len(rest) > MAX_TEXT:
            raise InputError("it is not MARC 21: its records have no end")
    yield _with_padding(rest)


def _with_padding(content: bytes) -> tuple[bytes, bytes]:
    record = content.lstrip(_BETWEEN_RECORDS)
    return content[: len(content) - len(record)], record


def encoding_of(content: bytes, given: str) -> str:
    """A record's encoding. Many systems export UTF-8 and leave MARC-8 in the leader."""
    if given != "utf-8" and content[9:10] != b"a":
        return given
    try:
        is_unicode = not content.decode().isascii()
    except UnicodeDecodeError:
        is_unicode = False
        if given != "utf-8":
            return given
    if is_unicode or content[9:10] == b"a":
        return "utf-8"
    if b"\x1b" not in content and _ACCENT_ALONE.search(content):
        raise InputError("it is neither MARC-8 nor UTF-8. Name its encoding with --encoding")
    return MARC8


def binary_record(content: bytes, given_encoding: str) -> Record:
    try:
        raw = Record(content, to_unicode=False)
    except (PymarcException, ValueError, IndexError) as error:
        raise InputError(f"it is truncated, damaged or not MARC 21 ({error})") from error
    if int(content[:5]) != len(content) or not content.endswith(END_OF_RECORD):
        raise InputError("its length is not what its leader says. Was it saved by a text editor?")
    encoding = encoding_of(content, given_encoding)

    def text(value: bytes) -> str:
        if encoding != MARC8:
            return str(webencodings.decode(value, encoding, "strict")[0])
        return _REFERENCE.sub(lambda x: chr(int(x[1], 16)), marc8_to_unicode(value, True))

    def decoded(field: Field) -> Field:
        if field.control_field:
            return Field(field.tag, data=text(field.data))  # type: ignore[arg-type]
        subfields = [Subfield(code, text(value)) for code, value in field]
        return Field(field.tag, field.indicators, subfields)

    try:
        return _record(str(raw.leader), list(map(decoded, raw.fields)))
    except UnicodeDecodeError as error:
        advice = "Name its encoding with --encoding"
        raise InputError(f"it is not {encoding.upper()} text. {advice}") from error


def xml_records(stream: IO[bytes]) -> Iterator[Record]:
    """The records of a collection, or of a reply by OAI-PMH or SRU, one at a time."""
    stream.seek(re.match(rb"\s*", stream.read(1000)).end())  # type: ignore[union-attr]
    try:
        for _, element in etree.iterparse(stream, tag="{*}record", resolve_entities=False):
            if field_elements(element):
                yield xml_record(element)
            element.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"it is not well-formed XML ({error.msg})") from error


def field_elements(record: Element) -> list[Element]:
    return list(record.iterchildren("{*}controlfield", "{*}datafield"))


def xml_record(record: Element) -> Record:
    def field(element: Element) -> Field:
        indicators = Indicators(*(element.get(name) or " " for name in ("ind1", "ind2")))
        children = element.iterchildren("{*}subfield")
        subfields = [Subfield(x.get("code", ""), x.text or "") for x in children]
        return Field(element.get("tag", "999"), indicators, subfields, element.text or "")

    return _record(record.findtext("{*}leader") or "", list(map(field, field_elements(record))))


def _record(leader: str, fields: list[Field]) -> Record:
    record = Record(fields=fields)
    record.leader = Leader(leader.ljust(24)[:24])
    return record
