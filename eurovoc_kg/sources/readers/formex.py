"""Formex 4. An act comes as several files: a wrapper, the act itself, and its annexes."""

import re
from dataclasses import replace

from eurovoc_kg.base.document import Document
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.markup import Element, elements, first, lines_of, tag_names
from eurovoc_kg.sources.reading import ActPart, named
from eurovoc_kg.text.celex import act_celex, celex_from_title

_WRAPPERS = ("DOC", "PUBLICATION")
_INLINE = tag_names(
    "ADDR DATE EXPONENT FT HT IND LINK NO.CASE NO.DOC.C NO.ECLI NO.ELI QUOT.END QUOT.START "
    "REF.DOC REF.DOC.ECR REF.DOC.OJ REF.DOC.SE REF.NP.ECR"
)
_METADATA = ("FAM.COMP", "GR.ANNOTATION", "INFO.CONSLEG", "INFO.PROD")


def is_formex(root: Element) -> bool:
    schema = first(root, "@*[local-name() = 'noNamespaceSchemaLocation']")
    return "formex" in schema.lower() or bool(
        elements(root, "BIB.INSTANCE | BIB.DOC | OJ/BIB.OJ | CONS.DOC | BIB.JUDGMENT")
    )


def act_part(file: File, root: Element) -> ActPart:
    if root.tag in _WRAPPERS:
        return ActPart(file.location)
    reference = first(root, "BIB.INSTANCE/DOCUMENT.REF/@FILE")
    document = _document(root)
    # Without a CELEX number, the Official Journal's name for it, less the language.
    name = re.sub(r"(?<=\d)[A-Z]{2}(?=\.)|(\.doc)?(\.fmx)?\.xml$", "", reference)
    order = (root.tag == "ANNEX", first(root, "BIB.INSTANCE/NO.SEQ"))
    located = named(file, replace(document, id=document.id or name))
    return ActPart(*located, reference or file.location, order)


def _document(root: Element) -> Document:
    for mark in root.iter("QUOT.START", "QUOT.END"):
        code = mark.get("CODE", "")
        is_printable = re.fullmatch("[0-2][0-9A-Fa-f]{3}", code) and int(code, 16) > 32
        mark.text = chr(int(code, 16)) if is_printable else '"'
    titles = elements(root, "TITLE | CONS.DOC/TITLE")
    title = " ".join(lines_of(titles[0], _INLINE.__contains__, ("NOTE",)).split()) if titles else ""
    bibliographic = {e.tag for e in root.iter() if e.tag.startswith("BIB.")}
    return Document(
        id="" if root.tag == "ANNEX" else _celex(root, title),
        text=lines_of(root, _INLINE.__contains__, {*bibliographic, *_METADATA}, ("NOTE",)),
        language=first(root, "(.//LG.DOC)[1]", "INFO.CONSLEG/@CONSLEG.LANG"),
        title=title,
        date=first(root, "BIB.INSTANCE/DATE/@ISO", "TITLE//DATE/@ISO", "CONS.DOC/TITLE//DATE/@ISO"),
    )


def _celex(root: Element, title: str) -> str:
    if stated := first(root, "*[starts-with(name(), 'BIB.')]/NO.CELEX"):
        return stated
    if act := first(root, "INFO.CONSLEG/@CONSLEG.REF"):
        return f"0{act}-{first(root, 'INFO.CONSLEG/@START.DATE')}".rstrip("-")
    if root.tag != "ACT" or first(root, "BIB.INSTANCE/DOCUMENT.REF/COLL") != "L":
        return ""
    year, number = (first(root, f"BIB.INSTANCE/NO.DOC/{name}") for name in ("YEAR", "NO.CURRENT"))
    # Bodies such as the EEA Joint Committee number their decisions themselves.
    is_ours = first(root, "BIB.INSTANCE/NO.DOC/COM") in ("EU", "EC", "EEC", "CFSP", "EURATOM")
    if is_ours and len(year) == 4 and year.isdecimal() and number.isdecimal():
        return act_celex(title, int(year), int(number))
    return celex_from_title(title)
