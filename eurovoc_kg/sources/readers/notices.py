"""Cellar's XML notices. They have no text: they give the descriptors of the works they name."""

from collections.abc import Iterator

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.markup import Element, elements, first, read_xml
from eurovoc_kg.sources.reading import Located, Options

_ABOUT = "WORK_IS_ABOUT_CONCEPT_EUROVOC"


def read(file: File, options: Options) -> Iterator[Located]:
    root = read_xml(file)
    # A work's notice embeds the works that it cites; a procedure's is about those it embeds.
    works = elements(root, "WORK") or elements(root, f".//WORK[{_ABOUT}]")
    described = {_celex(work): tuple(_descriptors(work)) for work in works}
    found = {celex: subjects for celex, subjects in described.items() if celex and subjects}
    if not found:
        raise InputError("it is a Cellar notice without a CELEX number and EuroVoc descriptors")
    for celex, subjects in found.items():
        yield file.location, Document(celex, "", subjects=subjects)


def _celex(work: Element) -> str:
    return first(
        work,
        "RESOURCE_LEGAL_ID_CELEX/VALUE",
        "ID_CELEX/VALUE",
        "SAMEAS/URI[normalize-space(TYPE) = 'celex']/IDENTIFIER",
    )


def _descriptors(work: Element) -> Iterator[str]:
    """The assigned descriptors, without the top terms, microthesauri and domains above them."""
    for about in work.iterfind(_ABOUT):
        deepest: dict[str, Element] = {}
        for step in sorted(about.iterfind(_ABOUT), key=lambda e: e.get("level", "").zfill(3)):
            deepest[step.get("path", "")] = step
        for concept in about.findall(f"{_ABOUT}_CONCEPT") or list(deepest.values()) or [about]:
            if name := first(concept, "URI/VALUE", "IDENTIFIER", "PREFLABEL"):
                yield name
