"""Documents from whatever the user names: files, folders, archives, addresses or corpora."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import webencodings

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.base.messages import counted
from eurovoc_kg.sources.acts import Acts
from eurovoc_kg.sources.descriptions import Descriptions
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.formats import INPUT_FORMATS
from eurovoc_kg.sources.intake import Intake, Piece
from eurovoc_kg.sources.merging import stated_fields
from eurovoc_kg.sources.origins import Act, Origin, origin_of
from eurovoc_kg.sources.readers.fields import USUAL_NAMES
from eurovoc_kg.sources.reading import Options
from eurovoc_kg.text.languages import language_code

Source = str | Path | Document
Held = Callable[[str], Iterable[Document]]

_DATE_ORDERS = {None: None, "dmy": True, "mdy": False}


@dataclass
class Corpus:
    """The documents of some sources. What could not be read collects in `left_out`."""

    sources: Sequence[Source]
    language: str | None = None
    """For documents that do not state theirs; of a source that has several, the one to take."""
    encoding: str | None = None
    allow_empty: bool = False
    """Whether a document without any text is passed on."""
    columns: Mapping[str, str] | None = None
    """Which column or JSON key holds a field of Document, as in {"text": "Abstract"}."""
    date_order: str | None = None
    """dmy or mdy, for dates such as 01/02/2024."""
    input_format: str | None = None
    """One of `INPUT_FORMATS`, where a file's name does not tell."""
    left_out: list[LeftOut] = field(default_factory=list)
    location: str = field(default="", init=False)
    """Where the latest document came from."""

    def __post_init__(self) -> None:
        # Checked now, so that a typing error does not surface after minutes of other work.
        self._language = language_code(self.language) if self.language else ""
        if self.encoding and not webencodings.lookup(self.encoding):
            raise InputError(f"There is no encoding {self.encoding!r}. One is windows-1252.")
        for name in self.columns or ():
            if name not in USUAL_NAMES:
                raise not_one_of("field", name, USUAL_NAMES)
        order = self.date_order.lower() if self.date_order else None
        if order not in _DATE_ORDERS:
            raise not_one_of("date order", str(order), ("dmy", "mdy"))
        suffix = self.input_format and self.input_format.lower().lstrip(".")
        if suffix and suffix not in INPUT_FORMATS:
            raise not_one_of("input format", suffix, INPUT_FORMATS)
        versions = (self._language,) if self._language else ()
        self._options = Options(
            self.encoding or "utf-8", self.columns or {}, _DATE_ORDERS[order], versions
        )
        self._origins = [
            s if isinstance(s, Document) else origin_of(s, self._language, suffix and f".{suffix}")
            for s in self.sources
        ]

    @classmethod
    def of(cls, sources: Sequence["Source | Corpus"], language: str | None = None) -> "Corpus":
        """What the API's `*sources` mean: plain sources, or one corpus with its own options."""
        plain = [source for source in sources if not isinstance(source, Corpus)]
        if len(plain) == len(sources):
            return cls(plain, language)
        if len(sources) > 1 or language or not isinstance(sources[0], Corpus):
            raise InputError("A Corpus comes alone: put all sources and the language in it.")
        return sources[0]

    def __iter__(self) -> Iterator[Document]:
        return self.documents()

    def documents(self, held: Held | None = None, allow_empty: bool = False) -> Iterator[Document]:
        """`held` gives the stored versions of a work, without their fields.

        What notices and tables say of those comes as records without a text.
        """
        self.left_out.clear()
        local = (o for o in self._origins if isinstance(o, Origin) and not o.is_public_corpus)
        files = (file for origin in local for file in origin.files())
        descriptions = Descriptions(files, self._options, self.left_out)
        intake = Intake(
            self._language, self._options.day_first, allow_empty or self.allow_empty, bool(held)
        )
        acts = Acts()

        def sound(pieces: Iterable[Piece]) -> Iterator[tuple[str, Document]]:
            for item in acts.keeping_parts(intake.documents(pieces)):
                if isinstance(item, LeftOut):
                    self.left_out.append(item)
                else:
                    yield item

        def read() -> Iterator[tuple[str, Document]]:
            yield from sound(self._pieces(intake, descriptions.locations))
            yield from sound(x for act in acts.joined() for x in intake.of_records([act]))
            if wanted := [(x.celex, x.language) for x in self._origins if isinstance(x, Act)]:
                from eurovoc_kg.sources.cellar.harvest import fetched_acts

                yield from sound(intake.of_records(fetched_acts(wanted)))

        def described() -> Iterator[tuple[str, Document]]:
            met, file_names = set[tuple[str, str]](), set[str]()
            for location, document in read():
                document = descriptions.applied(location, document)
                met.add(document.key)
                file_names.update([document.id] if document.origin else [])
                yield location, document
            # A row means the file that came with it, and not an earlier file of that name.
            works = (work for work in descriptions.ids if work not in file_names)
            stored = (x for work in works for x in held(work)) if held else ()
            for version in (x for x in stored if x.key not in met):
                location = f"Document {version.id!r}"
                if stated_fields(record := descriptions.applied(location, version)):
                    yield location, record
            tables = groupby(descriptions.unused_titles(), key=lambda x: x[0].rpartition(", ")[0])
            for location, title in sound(x for _, rows in tables for x in intake.of_records(rows)):
                yield location, descriptions.with_subjects(title)

        is_empty = True
        for self.location, document in described():
            is_empty = False
            yield document
        # A table may well cover more than the documents at hand; only `add` would lose by it.
        if held or is_empty:
            self.left_out += descriptions.unused()
        if is_empty:
            raise self.nothing_read()

    def nothing_read(self) -> InputError:
        return InputError(f"Found no readable document.{self._why_none()}")

    def _why_none(self) -> str:
        if not self.left_out:
            in_language = f", or has no text in {self._language}" if self._language else ""
            return f" The source is empty{in_language}."
        more = len(self.left_out) - 1
        return f" {self.left_out[0]}." + (f" {counted(more, 'other')} failed too." if more else "")

    def _pieces(self, intake: Intake, skipped: set[str]) -> Iterator[Piece]:
        for origin in self._origins:
            if isinstance(origin, Document):
                yield from intake.of_records([(f"Document {origin.id!r}", origin)])
            elif isinstance(origin, Origin):
                options = replace(self._options, versions=origin.versions or self._options.versions)
                for file in origin.files():
                    if isinstance(file, LeftOut):
                        yield from intake.of_records([file])
                    elif file.location not in skipped:
                        yield from intake.of_file(file, options)
