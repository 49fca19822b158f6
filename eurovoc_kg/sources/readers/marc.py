"""MARC 21 bibliographic records: title, summary, language, date and EuroVoc headings."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from pymarc import Field, Record

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.readers.marc_records import binary_record, split_records, xml_records
from eurovoc_kg.sources.reading import PROGRAM, ContentIds, Located, Options
from eurovoc_kg.sources.stated_language import check_language
from eurovoc_kg.text.languages import language_code

logger = logging.getLogger(__name__)

HEADINGS = ("610", "611", "630", "647", "648", "650", "651")
EUROVOC, LOCAL = "eurovoc", "local"
"""Source codes in $2. We write the second for any other thesaurus."""
FULLY_MACHINE, PARTLY_MACHINE = "0", "1"
"""The first indicator of field 883."""
_SOURCE_BY_INDICATOR = {"0": "lcsh", "1": "cyac", "2": "mesh", "3": "nal", "5": "cash", "6": "rvm"}
_NO_LANGUAGE = ("mul", "und", "zxx", "sgn")
_HOLDINGS, _AUTHORITY = "uvxy", "z"
_IRI = re.compile(r"https?://\S+[^\s.]")
_NUMBERED = re.compile(r"\(eurovoc\w*\)\s*(\w+)", re.I)
_NOT_SORTED = re.compile("[\x98\x9c]|<<|>>")


def read(file: File, options: Options) -> Iterator[Located]:
    content_ids, others, any_subject = ContentIds(), Counter[str](), False
    chosen = options.columns.get("subjects", "").casefold()
    for number, record in enumerate(_records(file, options), start=1):
        location = f"{file.location}, record {number}"
        if isinstance(record, InputError):
            yield LeftOut(location, str(record))
        elif record.leader[6] == _AUTHORITY:
            yield LeftOut(location, "it is an authority record, and describes no document")
        elif "245" not in record and "200" in record:
            yield LeftOut(location, "it is UNIMARC. Export it as MARC 21")
        elif is_bibliographic(record):
            document = replace(
                marc_document(record, content_ids), subjects=_subjects(record, chosen)
            )
            others.update(filter(None, map(_source, record.get_fields(*HEADINGS))))
            any_subject |= bool(document.subjects)
            yield location, document
    if others and not any_subject:
        logger.info(
            "%s gives no subjects. Its headings are from %s; --column subjects=CODE chooses one.",
            *(file.location, first_few([source for source, _ in others.most_common()])),
        )


def is_xml(file: File) -> bool:
    return b"<" in file.head().lstrip()[:5]


def is_bibliographic(record: Record) -> bool:
    """Whether it describes a document, and is not marked as deleted."""
    return record.leader[5] != "d" and record.leader[6] not in _HOLDINGS + _AUTHORITY


def _records(file: File, options: Options) -> Iterator[Record | InputError]:
    as_xml = is_xml(file)
    with file.open() as stream:
        if as_xml:
            yield from xml_records(stream)
            return
        for content in (content for _, content in split_records(stream) if content):
            try:
                yield binary_record(content, options.encoding)
            except InputError as error:
                yield error


def marc_document(record: Record, content_ids: ContentIds) -> Document:
    """The document that a record describes, without its subjects."""
    title, summaries = _title(record), [_joined(x, "ab") for x in record.get_fields("520")]
    if own_id(record) and title.startswith("[") and title.endswith("…]"):
        title, summaries = "", [title[1:-2]]  # Opening words, which we put for a missing title.
    # A summary is often in the library's language, and not in that of the item.
    language = _language(record)
    fitting = [x for x in summaries or [title] if language and _may_be_in(x, language)]
    text = "\n".join(fitting if fitting and summaries else summaries)
    work = own_id(record) or next(iter(_control_numbers(record)), "")
    document = Document(
        work, text, language if fitting else "", title, _date(record), guessed=("text", "date")
    )
    return document if work else content_ids(document)


def own_id(record: Record) -> str:
    """The document's id, if `catalogue` wrote this record."""
    return next((x.get("k") or "" for x in record.get_fields("884") if x.get("a") == PROGRAM), "")


def _control_numbers(record: Record) -> list[str]:
    """From 001 and 035, and from 999, where Koha has its own."""
    numbers = [x.data for x in record.get_fields("001")]
    for tag, code in (("999", "c"), ("035", "a")):
        numbers += [x.get(code) for x in record.get_fields(tag)]
    return [number.strip() for number in numbers if number and number.strip()]


def _joined(field: Field, codes: str) -> str:
    return " ".join(value.strip() for value in field.get_subfields(*codes))


def _title(record: Record) -> str:
    title = _NOT_SORTED.sub("", " ".join(_joined(x, "abnp") for x in record.get_fields("245")))
    has_punctuation = record.leader[18] not in "cn"
    return re.sub(r"\s*(?:[/:;=,]|(?<!\.)\.)$", "", title) if has_punctuation else title


def _fixed(record: Record) -> str:
    return next((x.data or "" for x in record.get_fields("008")), "").ljust(40)


def _language(record: Record) -> str:
    stated = [x.strip()[:3] for field in record.get_fields("041") for x in field.get_subfields("a")]
    for code in map(str.lower, (_fixed(record)[35:38], *stated)):
        with suppress(InputError):
            if code.isalpha() and code not in _NO_LANGUAGE:
                return language_code(code)
    return ""


def _may_be_in(text: str, language: str) -> bool:
    try:
        check_language(text, language)
    except InputError:
        return False
    return True


def _date(record: Record) -> str:
    fixed = _fixed(record)
    year, month, day = fixed[7:11], fixed[11:13], fixed[13:15]
    detailed = [f"{year}-{month}-{day}", f"{year}-{month}"] if fixed[6] == "e" else []
    imprint = " ".join(_joined(x, "c") for x in record.get_fields("260", "264"))
    for written in (*detailed, year, *re.findall(r"(?<!\d)\d{4}(?!\d)", imprint)):
        with suppress(InputError):
            if re.fullmatch(r"[12]\d{3}(-\d\d)*", written):
                return iso_date(written)
    return ""


def _subjects(record: Record, chosen: str) -> tuple[str, ...]:
    """What people assigned. Headings that name no source count only where none names ours."""
    fields = record.get_fields(*HEADINGS)
    unsourced = [x for x in record.get_fields("650", "651") if not (_source(x) or _iris(x))]
    if chosen:
        found = [(x, _iris(x) or _labels(x)) for x in fields if _source(x) == chosen]
    else:
        found = [(x, names) for x in fields if (names := names_in(x))]
        found = found or [
            (x, [name for name in _labels(x) if not name.isdigit()]) for x in unsourced
        ]
    provenance = (x for x in record.get_fields("883") if x.indicator1 == FULLY_MACHINE)
    unchecked = {link for x in provenance for link in links_of(x)}
    return tuple(name for x, names in found if unchecked.isdisjoint(links_of(x)) for name in names)


def names_in(heading: Field) -> list[str]:
    """The IRIs, ids or labels in a heading that says it is from our thesaurus; else none."""
    iris, source = _iris(heading), _source(heading)
    numbers = [x[1] for value in heading.get_subfields("0") if (x := _NUMBERED.match(value))]
    if official := [iri for iri in iris if is_eurovoc(iri)] or numbers:
        return official
    if source.startswith(EUROVOC):
        return [*iris, *_labels(heading)]
    return iris if source == LOCAL else []


def is_eurovoc(iri: str) -> bool:
    return "://eurovoc.europa.eu/" in iri


def links_of(field: Field) -> list[str]:
    """The numbers in $8, which tie a heading to its provenance."""
    return [x[0] for value in field.get_subfields("8") if (x := re.match(r"\d+", value.strip()))]


def _source(heading: Field) -> str:
    code = (heading.get("2") or "").strip(" .").casefold()
    return code or _SOURCE_BY_INDICATOR.get(heading.indicator2, "")


def _iris(heading: Field) -> list[str]:
    return [x[0] for value in heading.get_subfields("0", "1") if (x := _IRI.search(value))]


def _labels(heading: Field) -> list[str]:
    return [label.strip(" .") for label in heading.get_subfields("a", "x", "z")]
