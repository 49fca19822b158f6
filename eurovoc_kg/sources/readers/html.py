"""HTML: an act from EUR-Lex, or any web page without its menus, teasers and comments."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

import webencodings

from eurovoc_kg.base.decoding import UNDECODED, check_decoded, read_unchecked
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.eurlex import body_text, eurlex_document
from eurovoc_kg.sources.readers.markup import Element, first, parse_html
from eurovoc_kg.sources.reading import Located, Options, named

_DECLARED = re.compile(rb"<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_UNREADABLE = "\ufffd"


def read(file: File, options: Options) -> Iterator[Located]:
    with file.open() as stream:
        source = read_unchecked(stream, _encoding(file, options))
    root = parse_html(UNDECODED.sub(_UNREADABLE, source))
    document = eurlex_document(root)
    if document is None:
        document = Document("", body_text(root)) if options.whole_pages else _article(root)
    if _UNREADABLE in document.full_text or "\x00" in source[:100]:
        check_decoded(source)  # A stray byte in a script or a menu does no harm.
    if not document.text:
        raise InputError("the page has no text, or shows it only through a script")
    if not document.id and not document.title:
        document = replace(document, title=first(root, "//h1"))
    yield named(file, document)


def _encoding(file: File, options: Options) -> str:
    if options.encoding != "utf-8":
        return options.encoding
    declared = _DECLARED.search(file.head())
    label = file.charset or (declared[1].decode() if declared else "")
    # A page that could be searched as ASCII is not UTF-16, whatever it says.
    is_usable = webencodings.lookup(label) and not label.lower().startswith("utf-16")
    return label if is_usable else "utf-8"


def _article(root: Element) -> Document:
    with warnings.catch_warnings(action="ignore"):  # About a proxy library that we do not use.
        import trafilatura

    found = trafilatura.bare_extraction(
        root,
        with_metadata=True,
        include_comments=False,
        # Only a date that the page states: the wider search guesses from copyright lines.
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if not isinstance(found, trafilatura.settings.Document):
        return Document("", "")
    lines = (" ".join(line.split()) for line in (found.text or "").splitlines())
    # The language is detected: <html lang> is often a template's, not the article's.
    return Document("", "\n".join(filter(None, lines)), "", found.title or "", found.date or "")
