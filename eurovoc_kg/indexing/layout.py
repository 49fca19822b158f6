"""What the first lines of a text without a title are: a headline, or a letterhead."""

import re
from dataclasses import replace
from itertools import takewhile

from eurovoc_kg.base.document import Document

SHORT_LINE = 60
# A short first line that ends no sentence, before a line of prose that begins one.
_HEADLINE = re.compile(r"(.{9,149}[^\s.,:;])\s*\n(?=[^\sa-z].{60})")
_CONTACT = re.compile(r"\S@\w+\.\w|www\.|\+\d\d|(?i:\b(?:t[eé]l|phone|fax)\w*\W+\d)")
_LETTERHEAD_LINES = 15


def as_laid_out(document: Document) -> Document:
    """The document without the addresses of a letterhead, and with its headline as its title."""
    text = _without_addresses(document.text)
    headline = None if document.title else _HEADLINE.match(text)
    return replace(document, text=text, title=headline[1] if headline else document.title)


def _without_addresses(text: str) -> str:
    """Of the lines down to a telephone number or the like, those with figures are addresses."""
    *lines, rest = text.split("\n", _LETTERHEAD_LINES)
    head = takewhile(lambda line: len(line) <= SHORT_LINE or _CONTACT.search(line), lines)
    end = max((n + 1 for n, line in enumerate(head) if _is_contact(line)), default=0)
    kept = [x for x in lines[:end] if not (_CONTACT.search(x) or any(map(str.isdigit, x)))]
    return "\n".join([*kept, *lines[end:], rest])


def _is_contact(line: str) -> bool:
    """A sentence that gives a number or an address is no part of a letterhead."""
    return bool(_CONTACT.search(line)) and len(line) <= 2 * SHORT_LINE and not line.endswith(".")
