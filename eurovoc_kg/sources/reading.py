"""The options and results that all readers share, and ids for documents that have none."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.tidy import one_line, tidied
from eurovoc_kg.text.celex import celex_in_name

Located = tuple[str, Document] | LeftOut
"""A document and where it was found, or the reason why it could not be read."""
STANDARD_INPUT = "standard input"
PROGRAM = "eurovoc-kg"
"""The name by which we recognise what we wrote into a catalogue record."""


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """A field of Document to the column or key that holds it."""
    day_first: bool | None = None
    versions: tuple[str, ...] = ()
    """Which languages to take from a record that has several; empty for all."""
    whole_pages: bool = False
    """Whether HTML is known to be all text, with no menus to take off."""
    select: str = ""
    """A SPARQL query that finds the documents in RDF."""


class ActPart(NamedTuple):
    """One of the Formex files that make an act."""

    location: str
    document: Document | None = None
    """None for a wrapper, which only lists the others."""
    act: str = ""
    order: tuple[bool, str] = (False, "")


def is_address(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def named(file: File, document: Document) -> tuple[str, Document]:
    """The file's location and document. One without an id gets it from the file's name."""
    return file.location, document if document.id else _with_id_of(file, document)


def _with_id_of(file: File, document: Document) -> Document:
    if celex := celex_in_name(file.name.stem):
        return replace(document, id=celex[0], language=document.language or celex[1])
    if is_address(file.location):
        return replace(document, id=file.location)
    if file.location == STANDARD_INPUT:
        return replace(document, id="stdin", origin=hashlib.sha256(file.read(-1)).hexdigest()[:8])
    path = file.real_location
    origin = hashlib.sha256(os.fsencode(path)).hexdigest()[:8]
    return replace(document, id=str(file.name.with_suffix("")), origin=origin, path=path)


def tidied_or_left_out(item: Located, day_first: bool | None = None) -> Located:
    if isinstance(item, LeftOut):
        return item
    try:
        return item[0], tidied(item[1], day_first)
    except InputError as error:
        return LeftOut(item[0], str(error).rstrip("."))


class ContentIds:
    """Ids for the records of a file that has none. Reordering the file does not change them."""

    def __init__(self) -> None:
        self._times: Counter[str] = Counter()

    def __call__(self, document: Document) -> Document:
        content = one_line(" ".join((document.title, document.text, *document.subjects)))
        digest = hashlib.sha256(content.encode()).hexdigest()[:12]
        self._times[digest] += 1
        repeat = f"-{self._times[digest]}" if self._times[digest] > 1 else ""
        return replace(document, id=f"text-{digest}{repeat}")
