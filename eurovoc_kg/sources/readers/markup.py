"""What the XML and HTML readers share: safe parsing, and an element's running text."""

import re
from collections.abc import Callable, Container
from html.entities import html5
from typing import cast

from lxml import etree, html

from eurovoc_kg.base.decoding import MARKUP_TOO_DEEP, MAX_TEXT, TOO_LONG
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File

Element = etree._Element

_EXCESSIVE_DEPTH = "Excessive depth"
# A line that only numbers the next one: (a), 1., 2.1. or a dash.
_NUMBERING = re.compile(r"^(\(?\w{1,4}\)|[\d.]{1,8}\.|[—–-])\n", re.MULTILINE)


def tag_names(written: str) -> frozenset[str]:
    return frozenset(written.split())


def read_xml(file: File) -> Element:
    content = file.read(MAX_TEXT + 1)
    if len(content) > MAX_TEXT:
        raise InputError(TOO_LONG)
    return parse_xml(content)


def parse_xml(content: bytes) -> Element:
    """The root, with namespaces taken off. No entity is expanded and no DTD is fetched."""
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if _EXCESSIVE_DEPTH in error.msg:
            raise InputError(MARKUP_TOO_DEEP) from error
        raise InputError(f"it is not well-formed XML ({error.msg})") from error
    for element in root.iter():
        if isinstance(element, etree._Entity):
            # Only the standard names of characters, such as &eacute;, have a meaning here.
            element.tail = html5.get(f"{element.name};", "") + (element.tail or "")
        elif element.tag.startswith("{"):
            element.tag = element.tag.rpartition("}")[2]
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def parse_html(source: str) -> Element:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        root = html.document_fromstring(source.encode(), parser)
    except etree.ParserError as error:
        raise InputError("it has no text") from error
    # At that depth the parser stops without an error, and the rest of the text is lost.
    if _EXCESSIVE_DEPTH in str(parser.error_log):
        raise InputError(MARKUP_TOO_DEEP)
    return root


def lines_of(
    root: Element,
    is_inline: Callable[[str], bool],
    skipped: Container[str] = (),
    notes: Container[str] = (),
) -> str:
    """The text, with one line for each block element. Footnotes are moved to the end."""
    text: list[str] = []
    footnotes: list[str] = []
    depth_in_notes = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        gap = "" if tag in skipped or is_inline(tag) else "\0"
        if event == "start":
            depth_in_notes += tag in notes
            if tag in skipped:
                walk.skip_subtree()
            else:
                (footnotes if depth_in_notes else text).append(gap + (element.text or ""))
        else:
            (footnotes if depth_in_notes else text).append(gap)
            depth_in_notes -= tag in notes
            if element is not root:
                (footnotes if depth_in_notes else text).append(element.tail or "")
    blocks = "".join([*text, "\0", *footnotes]).split("\0")
    lines = filter(None, (" ".join(block.split()) for block in blocks))
    return _NUMBERING.sub(r"\1 ", "\n".join(lines))


def strings(root: Element, path: str) -> list[str]:
    """What an XPath finds, as text; blanks are left out."""
    return list(filter(None, map(_as_text, cast(list[object], root.xpath(path)))))


def _as_text(found: object) -> str:
    if isinstance(found, etree._Element):
        return " ".join("".join(map(str, found.itertext())).split())
    return str(found).strip()


def first(root: Element, *paths: str) -> str:
    """The first text that any of the XPaths finds, trying them in order."""
    return next((text for path in paths for text in strings(root, path)), "")


def elements(root: Element, path: str) -> list[Element]:
    return cast(list[Element], root.xpath(path))
