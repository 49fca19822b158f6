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
from eurovoc_kg.sources.cellar import TITLES
from eurovoc_kg.sources.cellar.references import NamedAct
from eurovoc_kg.sources.cellar.titles import Titles
from eurovoc_kg.sources.descriptions import Descriptions
from eurovoc_kg.sources.downloads import bytes_to_fetch
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.formats import INPUT_FORMATS
from eurovoc_kg.sources.loader import Loader, Piece
from eurovoc_kg.sources.merging import stated_fields
from eurovoc_kg.sources.origins import FileSource, SparqlSource, is_endpoint, origin_of
from eurovoc_kg.sources.readers.fields import USUAL_NAMES
from eurovoc_kg.sources.reading import Options
from eurovoc_kg.text.languages import language_code

Source = str | Path | Document
Stored = Callable[[str], Iterable[Document]]

_DATE_ORDERS = {None: None, "dmy": True, "mdy": False}


@dataclass
class Corpus:
    """The documents of some sources, with the options for reading them.

    Reading a corpus sets its `left_out` and `location`, and changes nothing else.

    >>> corpus = Corpus([Document("a", "Salmon farms."), Document("b", "")], language="en")
    >>> [document.key for document in corpus]
    [('a', 'en')]
    >>> print(corpus.left_out[0])
    Document 'b': it has no text
    """

    sources: Sequence[Source]
    language: str | None = None
    """The language of documents that state none, and the one to take from a multilingual source."""
    encoding: str | None = None
    allow_empty: bool = False
    """Whether a document without any text is passed on."""
    columns: Mapping[str, str] | None = None
    """Which column or JSON key holds a field of Document, as in {"text": "Abstract"}."""
    date_order: str | None = None
    """dmy or mdy, for dates such as 01/02/2024."""
    input_format: str | None = None
    """One of `INPUT_FORMATS`, where a file's name does not tell."""
    select: str | Path | None = None
    """For RDF in other vocabularies: a SPARQL SELECT with the fields as variables, or its file."""
    left_out: list[LeftOut] = field(default_factory=list, init=False)
    """The files and records that the latest reading could not use, each with the reason."""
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
        if self.select:
            from eurovoc_kg.sources.rdf_selection import select_text

            self._options = replace(self._options, select=select_text(self.select))
        self._origins = [self._origin(source, suffix and f".{suffix}") for source in self.sources]

    def _origin(
        self, source: Source, suffix: str | None
    ) -> Document | FileSource | NamedAct | SparqlSource | Titles:
        if isinstance(source, Document):
            return source
        if isinstance(source, str) and source.lower() == TITLES and not Path(source).exists():
            return Titles()
        if is_endpoint(source, suffix, bool(self.select)):
            return SparqlSource(str(source))
        return origin_of(source, self._language, suffix)

    @classmethod
    def of(cls, sources: Sequence["Source | Corpus"], language: str | None = None) -> "Corpus":
        """A corpus of the API's `*sources`: either plain sources, or a single Corpus."""
        plain = [source for source in sources if not isinstance(source, Corpus)]
        if len(plain) == len(sources):
            return cls(plain, language)
        if len(sources) > 1 or language or not isinstance(sources[0], Corpus):
            raise InputError("A Corpus comes alone: put all sources and the language in it.")
        return sources[0]

    def __iter__(self) -> Iterator[Document]:
        return self.documents()

    def documents(
        self, stored: Stored | None = None, allow_empty: bool = False
    ) -> Iterator[Document]:
        """Yields the documents. `stored` gives the id and language of a work's stored versions.

        If a notice or table describes a stored version, a record without a text is yielded for it.
        """
        self.left_out.clear()
        local = (o for o in self._origins if isinstance(o, FileSource) and not o.is_public_corpus)
        files = (file for origin in local for file in origin.files())
        descriptions = Descriptions(files, self._options, self.left_out)
        allow_empty = allow_empty or self.allow_empty
        loader = Loader(self._language, self._options.day_first, allow_empty, bool(stored))
        acts = Acts()

        def valid(pieces: Iterable[Piece]) -> Iterator[tuple[str, Document]]:
            for item in acts.keeping_parts(loader.documents(pieces)):
                if isinstance(item, LeftOut):
                    self.left_out.append(item)
                else:
                    yield item

        def read() -> Iterator[tuple[str, Document]]:
            yield from valid(self._pieces(loader, descriptions.locations))
            yield from valid(x for act in acts.joined() for x in loader.of_records([act]))
            if wanted := [x for x in self._origins if isinstance(x, NamedAct)]:
                from eurovoc_kg.sources.cellar.harvest import fetched_acts

                yield from valid(loader.of_records(fetched_acts(wanted)))
            for titles in (x for x in self._origins if isinstance(x, Titles)):
                yield from ((f"{TITLES}, {title.id}", title) for title in titles)

        def described() -> Iterator[tuple[str, Document]]:
            seen, file_names = set[tuple[str, str]](), set[str]()
            for location, document in read():
                document = descriptions.applied(location, document)
                seen.add(document.key)
                file_names.update([document.id] if document.origin else [])
                yield location, document
            # A row means the file that came with it, and not an earlier file of that name.
            works = (work for work in descriptions.ids if work not in file_names)
            versions = (x for work in works for x in stored(work)) if stored else ()
            for version in (x for x in versions if x.key not in seen):
                location = f"Document {version.id!r}"
                if stated_fields(record := descriptions.applied(location, version)):
                    yield location, record
            tables = groupby(descriptions.unused_titles(), key=lambda x: x[0].rpartition(", ")[0])
            for location, title in valid(x for _, rows in tables for x in loader.of_records(rows)):
                yield location, descriptions.with_subjects(title)

        is_empty = True
        for self.location, document in described():
            is_empty = False
            yield document
        # Unused rows are reported only by `add`: for other commands, they do not matter.
        if stored or is_empty:
            self.left_out += descriptions.unused()
        if is_empty and not stored:  # `add` decides for itself: a sheet of subjects is enough.
            raise self.nothing_read()

    def download_sizes(self) -> dict[str, int | None]:
        """The bytes that each named corpus has yet to download; None where that is unknown."""
        sizes: dict[str, int | None] = {}
        for source, origin in zip(self.sources, self._origins, strict=True):
            if isinstance(origin, Titles):
                sizes[TITLES] = origin.download_size()
            elif isinstance(origin, FileSource) and origin.is_public_corpus:
                sizes[str(source)] = bytes_to_fetch(origin.to_download())
        return sizes

    def nothing_read(self) -> InputError:
        """The error to raise when no source gave a document."""
        if self.left_out:
            more = len(self.left_out) - 1
            why = f"{self.left_out[0]}" + (f". {counted(more, 'other')} failed too" if more else "")
        else:
            in_language = f", or has no text in {self._language}" if self._language else ""
            why = f"The source is empty{in_language}"
        return InputError(f"Found no readable document. {why}.")

    def _pieces(self, loader: Loader, skipped: set[str]) -> Iterator[Piece]:
        for origin in self._origins:
            if isinstance(origin, Document):
                yield from loader.of_records([(f"Document {origin.id!r}", origin)])
            elif isinstance(origin, SparqlSource):
                from eurovoc_kg.sources.endpoint import endpoint_records

                yield from loader.of_records(endpoint_records(origin.address, self._options))
            elif isinstance(origin, FileSource):
                options = replace(self._options, versions=origin.versions or self._options.versions)
                for file in origin.files():
                    if isinstance(file, LeftOut):
                        yield from loader.of_records([file])
                    elif file.location not in skipped:
                        yield from loader.of_file(file, options)
