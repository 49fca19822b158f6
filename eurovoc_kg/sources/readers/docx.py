"""Word documents: body, tables and footnotes, with tracked changes accepted."""

import zipfile
from collections.abc import Iterator

from eurovoc_kg.base.decoding import MAX_TEXT, TOO_LONG
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.markup import Element, elements, first, lines_of, parse_xml
from eurovoc_kg.sources.reading import Located, Options, named

_BODY = "word/document.xml"
_PARTS = (_BODY, "word/footnotes.xml", "word/endnotes.xml")
# Word's markup is several times as long as the text in it.
_MAX_PART = 2 * MAX_TEXT
# Deleted words, the second copy of each text box, and tab stops.
_SKIPPED = ("del", "moveFrom", "Fallback", "pPr")
_STYLED = "//p[pPr/pStyle/@*[local-name() = 'val'][{}]]"
_TITLE_STYLES = ("Title", "Titre", "Titel", "Titolo", "Ttulo", "Tytu")


def read(file: File, options: Options) -> Iterator[Located]:
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        parts = {name: _part(archive, name) for name in (*_PARTS, "docProps/core.xml")}
    body, properties = parts[_BODY], parts["docProps/core.xml"]
    if body is None:
        raise InputError("it is not a Word document")
    text = "\n".join(_text(root) for name in _PARTS if (root := parts[name]) is not None)
    styled = elements(body, _STYLED.format(" or ".join(f". = '{s}'" for s in _TITLE_STYLES)))
    heading = elements(body, _STYLED.format(". = 'Heading1'"))
    titles = [
        *map(_text, styled[:1]),
        "" if properties is None else first(properties, "title"),
        *map(_text, heading[:1]),
    ]
    yield named(file, Document("", text, title=next(filter(None, titles), "")))


def _part(archive: zipfile.ZipFile, name: str) -> Element | None:
    if name not in archive.namelist():
        return None
    if archive.getinfo(name).file_size > _MAX_PART:
        raise InputError(TOO_LONG)
    root = parse_xml(archive.read(name))
    if name in _PARTS:
        for element in root.iter():
            # Only <t> holds text; white space elsewhere is the XML's own layout.
            own = {"t": element.text, "tab": " ", "noBreakHyphen": "-"}
            element.text, element.tail = own.get(element.tag), None
    return root


def _text(element: Element) -> str:
    return lines_of(element, lambda tag: tag not in ("p", "br", "cr"), _SKIPPED)
