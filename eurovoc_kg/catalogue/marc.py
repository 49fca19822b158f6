"""MARC 21 and MARCXML: a brief record for each document, and the fields for its subjects."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from pymarc import Field, Indicators, Record, Subfield, XMLWriter

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.catalogue.entries import CatalogueEntry, Heading
from eurovoc_kg.sources.identifiers import eli
from eurovoc_kg.sources.readers.marc import (
    EUROVOC,
    FULLY_MACHINE,
    LOCAL,
    PARTLY_MACHINE,
    is_eurovoc,
)
from eurovoc_kg.sources.reading import PROGRAM, is_address

LONGEST_FIELD, LONGEST_RECORD = 9_999, 99_999
# New, text, monograph, Unicode, abbreviated level, without ISBD's punctuation.
_LEADER = "00000nam a22000003c 4500"


def write_marc(output: IO[bytes], entries: Sequence[CatalogueEntry]) -> None:
    for record in _records(entries):
        content, longest = record.as_marc(), max(len(x.as_marc("utf-8")) for x in record)
        if len(content) > LONGEST_RECORD or longest > LONGEST_FIELD:
            raise InputError(f"{record['001'].value():.80} is too long for MARC 21. Write .xml.")
        output.write(content)


def write_marcxml(output: IO[bytes], entries: Sequence[CatalogueEntry]) -> None:
    writer = XMLWriter(output)
    for record in _records(entries):
        output.write(b"\n")
        writer.write(record)
    writer.close(close_fh=False)


def subject_fields(headings: Iterable[Heading], day: str, last_link: int = 0) -> list[Field]:
    """Fields 650 and 651, and an 883 for each that the indexer had a part in.

    `day` is that of the confirmation. The numbers in $8 go on from `last_link`.
    """
    fields = []
    for heading in headings:
        source = EUROVOC if is_eurovoc(heading.iri) else LOCAL
        named, link = [("a", heading.label), ("0", heading.iri), ("2", source)], []
        if heading.score is not None or heading.was_suggested:
            link = [("8", f"{(last_link := last_link + 1)}\\p")]
            share = PARTLY_MACHINE if heading.score is None else FULLY_MACHINE
            score = "" if heading.score is None else f"{heading.score:.2f}"
            date = (day or datetime.date.today().isoformat()).replace("-", "")
            fields.append(
                _field("883", f"{share} ", *link, ("a", PROGRAM), ("c", score), ("d", date))
            )
        fields.append(_field("651" if heading.is_place else "650", " 7", *link, *named))
    return sorted(fields, key=lambda field: field.tag)


def _records(entries: Sequence[CatalogueEntry]) -> Iterator[Record]:
    for entry in entries:
        document = entry.document
        # A library system overlays records with one control number, so a translation gets its own.
        number = "-".join(document.key) if entry.is_translation else document.id
        address = document.id if is_address(document.id) else eli(document) or ""
        fields = [
            Field("001", data=number),
            Field("008", data=_fixed_data(document.date, document.language)),
            _field("245", "00", ("a", entry.title)),
            _field("264", " 1", ("c", document.date[:4])),
            _field("856", "40", ("u", address)),
            _field("884", "  ", ("a", PROGRAM), ("k", document.id)),
            *subject_fields(entry.headings, entry.day),
        ]
        filled = (field for field in fields if field.control_field or field.subfields)
        yield Record(leader=_LEADER, fields=sorted(filled, key=lambda field: field.tag))


def _fixed_data(date: str, language: str) -> str:
    """Field 008. A bar says that no attempt was made to code a position."""
    import langcodes

    digits = date.replace("-", "")
    dates = f"{'e' if len(digits) > 4 else 's'}{digits:8}" if date else "nuuuuuuuu"
    code = langcodes.Language.get(language).to_alpha3(variant="B")
    return f"{datetime.date.today():%y%m%d}{dates}xx {'|' * 17}{code} d"


def _field(tag: str, indicators: str, *subfields: tuple[str, str]) -> Field:
    return Field(tag, Indicators(*indicators), [Subfield(*x) for x in subfields if x[1]])
