"""EUR-Lex's HTML: the old layout, the Official Journal's, and Commission documents."""

import re
from itertools import takewhile

from eurovoc_kg.base.document import CELEX, Document
from eurovoc_kg.sources.readers.fields import split_subjects
from eurovoc_kg.sources.readers.markup import Element, elements, first, lines_of, tag_names
from eurovoc_kg.text.celex import celex_from_title, celex_number, commission_celex

_INLINE = tag_names("a abbr b big cite code em font i ins q s small span strong sub sup u")
_SKIPPED = ("head", "script", "style", "noscript", "nav", "button", "select")
_CONSOLIDATED = re.compile(r"(0\d{4}[A-Z]{1,2}[\d()]+) — ([A-Z]{2}) — (\d\d)\.(\d\d)\.(\d{4})")
_AMENDMENT_MARK = re.compile(r"[►▼] ?[A-Z]\d* ?|◄")


def _classed(*names: str) -> str:
    """The XPath of paragraphs with one of these classes. Since 2020 they begin with oj-."""
    tests = (f"@class = '{prefix}{name}'" for name in names for prefix in ("", "oj-"))
    return f"//p[{' or '.join(tests)}]"


_TITLES = _classed("doc-ti", "title-doc-first", "title-doc-last")
_OTHER_ACTS = _classed("coj-normal", "C01PointnumeroteAltN") + " | //p[@class = 'oj-normal']"


def eurlex_document(root: Element) -> Document | None:
    """The document in a EUR-Lex page; None for any other page."""
    if body := elements(root, "//*[@id = 'TexteOnly']"):
        return _old(root, body[0])
    if elements(root, _TITLES):
        return _official_journal(root)
    if elements(root, _classed("Typedudocument", "Typedudocument_cp", "Rfrenceinstitutionnelle")):
        return _commission(root)
    if _meta(root, "DC.publisher") == "OPOCE":
        return _old(root, root)
    if _stated_celex(root) or elements(root, _OTHER_ACTS):
        return Document(_stated_celex(root), body_text(root))
    return None


def body_text(root: Element) -> str:
    # A page saved from the website has the act in one box, and its descriptors in another.
    box = elements(root, "//*[@id = 'document1' or @id = 'textTabContent' or @id = 'docHtml']")
    return without_marks(_text(box[0] if box else root))


def without_marks(text: str) -> str:
    """A consolidated text without the arrows that say which act changed a passage."""
    return "\n".join(filter(None, map(str.strip, _AMENDMENT_MARK.sub("", text).split("\n"))))


def consolidated_version(text: str) -> tuple[str, str] | None:
    """The CELEX number and language in a consolidated text's running head."""
    found = _CONSOLIDATED.search(text)
    return (f"{found[1]}-{found[5]}{found[4]}{found[3]}", found[2]) if found else None


def _text(element: Element) -> str:
    return lines_of(element, _INLINE.__contains__, _SKIPPED)


def _meta(root: Element, name: str) -> str:
    return first(root, f"//meta[@name = '{name}']/@content")


def _stated_celex(root: Element) -> str:
    in_title = re.search(
        rf"EUR-Lex - ({CELEX.pattern})", first(root, "//title") + _meta(root, "DC.title")
    )
    return celex_number(_meta(root, "WT.z_docID")) or (in_title[1] if in_title else "")


def _old(root: Element, body: Element) -> Document:
    return Document(
        id=_stated_celex(root) or celex_number(first(root, "//h1")) or "",
        text=_text(body),
        language=_meta(root, "DC.language"),
        title=_meta(root, "DC.description") or first(root, "//p/strong"),
        subjects=split_subjects(_meta(root, "DC.subject")),
    )


def _official_journal(root: Element) -> Document:
    opening = elements(root, _TITLES)[0]
    kinds = (opening.get("class"), "no-doc-c", "oj-no-doc-c", "title-doc-last")
    following = takewhile(lambda e: e.get("class") in kinds, opening.itersiblings())
    lines = [" ".join(_text(element).split()) for element in (opening, *following)]
    title = without_marks(" ".join(lines))
    masthead = _classed("hd-date", "hd-lg", "hd-ti", "hd-oj", "hd-coll", "hd-uniq")
    language = first(root, _classed("hd-lg"))
    in_l_series = re.search(r"\bL\b", " ".join(map(_text, elements(root, masthead))))
    version = consolidated_version(first(root, _classed("reference")))
    for element in elements(root, f"{masthead} | {_classed('reference', 'disclaimer')}"):
        element.tag = "nav"  # And so skipped.
    derived = version[0] if version else celex_from_title(title) if in_l_series else ""
    language = version[1] if version else language
    return Document(_stated_celex(root) or derived, body_text(root), language, title)


def _commission(root: Element) -> Document:
    parts = ("Statut", "Typedudocument", "Titreobjet")
    covers = (elements(root, _classed(f"{name}_cp", name)) for name in parts)
    title = " ".join(_text(found[0]) for found in covers if found)
    for number in elements(root, "//span[@class = 'num']"):
        number.tail = f" {number.tail or ''}"
    # Annexes and later parts are files of their own, under the same reference.
    is_main = not re.search(r"annex|part(?!1(?!\d))\d", first(root, "//title"), re.IGNORECASE)
    is_proposal = bool(first(root, _classed("Rfrenceinterinstitutionnelle", "Statut")))
    derived = commission_celex(first(root, _classed("Rfrenceinstitutionnelle")), is_proposal)
    day = re.search(r"\d\d?\.\d\d?\.\d{4}", first(root, _classed("Emission")))
    return Document(
        id=_stated_celex(root) or (derived if is_main else ""),
        text=body_text(root),
        title=title,
        date=day[0] if day else "",
    )
