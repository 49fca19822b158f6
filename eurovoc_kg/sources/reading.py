"""What readers are given, and what they give."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.text.celex import celex_in_name

Located = tuple[str, Document] | LeftOut
STANDARD_INPUT = "standard input"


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


class ActPart(NamedTuple):
    """One of the Formex files that make an act."""

    location: str
    document: Document | None = None
    """None for a wrapper, which only lists the others."""
    act: str = ""
    order: tuple[bool, str] = (False, "")


class Name(NamedTuple):
    id: str
    language: str = ""
    origin: str = ""
    path: str = ""


def is_address(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def name_of(file: File) -> Name:
    """What a document that states no id is called: after its address, or its file."""
    if celex := celex_in_name(file.name.stem):
        return Name(*celex)
    if is_address(file.location):
        return Name(file.location)
    if file.location == STANDARD_INPUT:
        with file.open() as stream:
            return Name("stdin", origin=hashlib.sha256(stream.read()).hexdigest()[:8])
    origin = hashlib.sha256(os.fsencode(file.real_location)).hexdigest()[:8]
    return Name(str(file.name.with_suffix("")), origin=origin, path=file.real_location)


def named(file: File, document: Document) -> tuple[str, Document]:
    """A file's one document, with what the file's name can add."""
    if not document.id:
        name = name_of(file)
        language = document.language or name.language
        document = replace(
            document, id=name.id, language=language, origin=name.origin, path=name.path
        )
    return file.location, document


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
