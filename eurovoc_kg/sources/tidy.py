"""Normalising a document's fields, so that all sources give the same form."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace

from eurovoc_kg.base.decoding import MAX_TEXT, TOO_LONG
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.text.celex import celex_number
from eurovoc_kg.text.invisible import without_invisible
from eurovoc_kg.text.languages import language_code

# Characters that XML, and so an RDF/XML export, cannot carry.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))


def tidied(document: Document, day_first: bool | None = None) -> Document:
    """The document with normalised fields. A missing language is not detected here."""
    if len(document.text) > MAX_TEXT:
        raise InputError(TOO_LONG)
    text = document.text
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    work, language = document_id(document.id), one_line(document.language)
    if not work:
        raise InputError("it has no id")
    if document.work and not own_iri(document.work):
        raise InputError(f"its work {document.work!r} is not an IRI")
    subjects = document.subjects
    subjects = (subjects,) if isinstance(subjects, str) else subjects
    return replace(
        document,
        id=work,
        text=_printable(text).strip(),
        language=language and language_code(language),
        title=one_line(document.title),
        date=iso_date(one_line(document.date), day_first),
        subjects=tuple(dict.fromkeys(filter(None, map(one_line, subjects)))),
    )


def document_id(written: str) -> str:
    """An id as it is stored. A CELEX number's IRI or EUR-Lex address stands for the number."""
    name = one_line(written)
    return celex_number(name) or name


def own_iri(written: str) -> str:
    """The text if it is an IRI that can be written out again; else empty."""
    from pyoxigraph import NamedNode

    with suppress(ValueError):
        return NamedNode(written).value
    return ""


def one_line(text: object) -> str:
    line = str(text)
    return " ".join((line if line.isascii() and line.isprintable() else _printable(line)).split())


def _printable(text: str) -> str:
    text = without_invisible(text)
    if not _is_clean(text):
        text = NOT_XML.sub(" ", _TERMINAL_COLOUR.sub("", text))
    return unicodedata.normalize("NFC", text)


def _is_clean(text: str) -> bool:
    """Whether the text has no `NOT_XML` character. Several times faster than a search."""
    try:
        content = text.encode()
    except UnicodeEncodeError:
        return False
    has_controls = len(content.translate(None, _CONTROL_BYTES)) < len(content)
    return not (has_controls or "\ufffe" in text or "\uffff" in text)
