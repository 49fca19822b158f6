"""One spelling for a document, however its source wrote it."""

import datetime
import re
import unicodedata
from urllib.parse import unquote

from eurovoc_kg.decoding import MAX_TEXT, TOO_LONG
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.text.languages import detect_language, language_code

# Characters that XML, and so an RDF/XML export, cannot carry.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CELEX_IRI = re.compile(r"https?://publications\.europa\.eu/resource/celex/(.+)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ].*|Z)?)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?: .*)?")
_SPELT_OUT = ("%Y%m%d", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y")


def tidied(document: Document, default_language: str) -> Document:
    if len(document.text) > MAX_TEXT:
        raise InputError(TOO_LONG)
    text = _printable(document.text.replace("\r\n", "\n").replace("\r", "\n")).strip()
    title = _one_line(document.title)
    if not document_id(document.id):
        raise InputError("it has no id")
    language = document.language.strip() or default_language
    subjects = document.subjects
    subjects = (subjects,) if isinstance(subjects, str) else subjects
    return Document(
        id=document_id(document.id),
        text=text,
        language=language_code(language) if language else detect_language(f"{title}\n{text}"),
        title=title,
        date=_iso_date(_one_line(document.date)),
        subjects=tuple(dict.fromkeys(filter(None, map(_one_line, subjects)))),
        origin=document.origin,
    )


def document_id(written: str) -> str:
    """An id as it is stored. A CELEX IRI stands for its number."""
    name = _one_line(written)
    celex = _CELEX_IRI.fullmatch(name)
    return unquote(celex[1]) if celex else name


def _printable(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", text))


def _one_line(text: object) -> str:
    return " ".join(_printable(str(text)).split())


def _iso_date(written: str) -> str:
    if not written:
        return ""
    try:
        if parts := _YEAR_FIRST.fullmatch(written):
            numbers = [int(part) for part in parts.groups() if part]
            year, month, day = [*numbers, 1, 1][:3]
            return datetime.date(year, month, day).isoformat()[: 1 + 3 * len(numbers)]
        if parts := _YEAR_LAST.fullmatch(written):
            return _day_and_month(int(parts[1]), int(parts[3]), int(parts[4]), parts[2], written)
    except ValueError as error:
        raise InputError(f"its date {written!r} does not exist") from error
    for layout in _SPELT_OUT:
        try:
            return datetime.datetime.strptime(written, layout).date().isoformat()
        except ValueError:
            continue
    raise InputError(f"its date {written!r} is not understood; write it as YYYY-MM-DD")


def _day_and_month(first: int, second: int, year: int, separator: str, written: str) -> str:
    # Dotted dates are day-first everywhere; with slashes and dashes it depends on the country.
    if separator != "." and first != second and max(first, second) <= 12:
        raise InputError(f"its date {written!r} can be read two ways; write it as YYYY-MM-DD")
    day, month = (second, first) if second > 12 else (first, second)
    return datetime.date(year, month, day).isoformat()
