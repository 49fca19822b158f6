"""Adding and removing elements in an XML file, with all its other bytes left as they are."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.readers.markup import Element, parse_xml

# Parsers do not tell where an element ends. One has checked the file before this is used.
_MARKUP = re.compile(
    rb"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<!DOCTYPE[^>\[]*(?:\[.*?]\s*)?>"
    rb"""|<(/?)([^\s/>]+)(?:[^>"']+|"[^"]*"|'[^']*')*+>""",
    re.S,
)
_SPACE = b" \t\r\n"


class NewElement(NamedTuple):
    name: str
    attributes: Mapping[str, str]
    content: "str | list[NewElement]" = ""


class _Span(NamedTuple):
    start: int
    end: int
    name: bytes


class XmlEditor:
    def __init__(self, content: bytes) -> None:
        self.root = parse_xml(content)
        """Its elements have no namespaces."""
        if b"\0" in content[:100]:
            raise InputError("it is UTF-16. Save it as UTF-8")
        self._content = content
        self._encoding = self.root.getroottree().docinfo.encoding or "utf-8"
        self._spans = dict(zip(self.root.iter(), _spans(content), strict=True))
        self._edits: list[tuple[int, int, bytes]] = []

    def remove(self, element: Element) -> None:
        span = self._spans[element]
        self._edits.append((span.start - len(self._indent(element)), span.end, b""))

    def add_after(self, sibling: Element, new: Iterable[NewElement]) -> None:
        """Adds elements with the sibling's namespace prefix, indentation and line ending."""
        span, indent = self._spans[sibling], self._indent(sibling).decode()
        prefix = "".join(span.name.decode(self._encoding).rpartition(":")[:2])
        inner = self._indent(sibling[0]).decode() if len(sibling) else indent and f"{indent}  "
        text = "".join(indent + _markup(x, prefix, indent, inner) for x in new)
        self._edits.append((span.end, span.end, text.encode(self._encoding, "xmlcharrefreplace")))

    def edited(self) -> bytes:
        pieces, position = [], 0
        for start, end, new in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self._content[position:start], new]
            position = end
        return b"".join([*pieces, self._content[position:]])

    def _indent(self, element: Element) -> bytes:
        """The line break and the spaces before an element."""
        start = self._spans[element].start
        before = self._content[max(start - 200, 0) : start]
        space = before[len(before.rstrip(_SPACE)) :]
        return found[0] if (found := re.search(rb"\r?\n[ \t]*\Z", space)) else space


def _spans(content: bytes) -> list[_Span]:
    """Where each element stands, in the order of their start tags."""
    spans, unclosed = list[_Span](), list[int]()
    for tag in (tag for tag in _MARKUP.finditer(content) if tag[2]):
        if tag[1]:
            at = unclosed.pop()
            spans[at] = spans[at]._replace(end=tag.end())
        else:
            unclosed += [] if tag[0].endswith(b"/>") else [len(spans)]
            spans.append(_Span(tag.start(), tag.end(), tag[2]))
    return spans


def _markup(element: NewElement, prefix: str, indent: str, inner: str) -> str:
    name, content, quote = prefix + element.name, element.content, {'"': "&quot;"}
    attributes = "".join(f' {key}="{escape(x, quote)}"' for key, x in element.attributes.items())
    if isinstance(content, str):
        text = escape(content)
    else:
        text = "".join(inner + _markup(child, prefix, inner, inner) for child in content) + indent
    return f"<{name}{attributes}>{text}</{name}>" if text else f"<{name}{attributes}/>"
