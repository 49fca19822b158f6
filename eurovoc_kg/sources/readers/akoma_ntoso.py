"""Akoma Ntoso, as converted from Formex and as drafted in LEOS."""

import datetime

from eurovoc_kg.base.document import Document
from eurovoc_kg.sources.readers.markup import Element, elements, first, lines_of, strings, tag_names
from eurovoc_kg.sources.reading import PROGRAM

_INLINE = tag_names(
    "a abbr affectedDocument b concept date def docAuthority docCommittee docDate docIntroducer "
    "docJurisdiction docNumber docProponent docPurpose docStage docStatus docTitle docType "
    "docketNumber entity event i inline ins location mod mref organization person placeholder "
    "quantity quotedText ref relatedDocument remark role rref shortTitle span sub sup term time u"
)
OUR_SUBJECTS, OUR_SUGGESTIONS = f"#{PROGRAM}", f"#{PROGRAM}-suggestions"
"""The sources of the classifications that `catalogue` writes. The second is a machine's."""
_KEYWORDS = f"*/meta/classification[not(@source = '{OUR_SUGGESTIONS}')]/keyword"
_SKIPPED = ("meta", "del", "noteRef")


def akoma_ntoso_document(root: Element) -> Document:
    work = "*/meta/identification/FRBRWork"
    alias = f"{work}/FRBRalias[translate(@name, 'celx', 'CELX') = 'CELEX']/@value"
    name = first(root, alias, f"{work}/FRBRthis/@value", f"{work}/FRBRuri/@value")
    date = first(root, f"{work}/FRBRdate/@date")
    return Document(
        id=name.removesuffix("/!main"),
        text=_text(root),
        language=first(root, "*/meta/identification/FRBRExpression/FRBRlanguage/@language"),
        title=_title(root),
        # A draft is dated 2999 until it is adopted.
        date=date if "1000" < date[:4] <= str(datetime.date.today().year + 50) else "",
        # `references` cite EuroVoc too, but to name parts of the structure, like "legal basis".
        subjects=tuple(map(subject_of, elements(root, _KEYWORDS))),
    )


def _text(element: Element) -> str:
    return lines_of(element, _INLINE.__contains__, _SKIPPED, ("authorialNote",))


def _title(root: Element) -> str:
    for path in ("*/preface/longTitle", "*/coverPage/longTitle", "*/*//docTitle", "*/preface/p"):
        if found := elements(root, path):
            blocks = (block for element in found for block in element.findall("p") or [element])
            return " ".join(_text(block).partition("\n")[0] for block in blocks)
    return first(root, "*/meta/identification/FRBRWork/FRBRname/@value")


def subject_of(keyword: Element) -> str:
    iris = [value for value in strings(keyword, "@href | @value") if "://" in value]
    return iris[0] if iris else first(keyword, "@value", "@showAs")
