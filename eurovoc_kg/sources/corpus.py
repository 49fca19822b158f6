"""Documents from whatever the user names: files, folders, archives, addresses or corpora."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from pathlib import Path
from statistics import mode

import webencodings

from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.sources.descriptions import Descriptions
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.formats import INPUT_FORMATS, Reader
from eurovoc_kg.sources.origins import Act, Origin, origin_of
from eurovoc_kg.sources.readers.fields import USUAL_NAMES
from eurovoc_kg.sources.reading import Located, Options
from eurovoc_kg.sources.tidy import tidied
from eurovoc_kg.text.languages import detect_language, language_code
from eurovoc_kg.wording import counted

Source = str | Path | Document
Held = Callable[[set[str]], Iterable[Document]]

_DATE_ORDERS = {None: None, "dmy": True, "mdy": False}
_RECORDS_SAMPLED = 30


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

    def documents(self, held: Held | None = None) -> Iterator[Document]:
        """`held` gives a workspace's documents by id, for notices and tables to describe too."""
        self.left_out.clear()
        local = (o for o in self._origins if isinstance(o, Origin) and not o.is_public_corpus)
        descriptions = Descriptions((file for o in local for file in o.files()), self._options)
        self.left_out += descriptions.left_out
        described, met = descriptions.ids, set[tuple[str, str]]()

        def others() -> Iterator[tuple[str, Document]]:
            for document in held(described) if held and described else ():
                if document.text and document.key not in met:
                    yield f"Document {document.id!r}", document
            with_text = set(met)
            for _, records in groupby(descriptions.titled, key=lambda x: x[0].rpartition(", ")[0]):
                yield from (x for x in self._usable(records) if x[1].key not in with_text)

        read = (x for batch in self._batches(descriptions.locations) for x in self._usable(batch))
        for self.location, document in chain(read, others()):
            met.add(document.key)
            yield descriptions.applied(self.location, document)
        # A table may well cover more than the documents at hand; only `add` would lose by it.
        if held or not met:
            self.left_out += descriptions.unused()
        if not met:
            raise InputError(f"Found no readable document.{self._why_none()}")

    def _why_none(self) -> str:
        if not self.left_out:
            in_language = f", or has no text in {self._language}" if self._language else ""
            return f" The source is empty{in_language}."
        more = len(self.left_out) - 1
        return f" {self.left_out[0]}." + (f" {counted(more, 'other')} failed too." if more else "")

    def _batches(self, skipped: set[str]) -> Iterator[Iterable[Located]]:
        """What each file holds."""
        reader = Reader(self._options)
        for origin in self._origins:
            if isinstance(origin, Document):
                yield [(f"Document {origin.id!r}", origin)]
            elif isinstance(origin, Origin):
                own = Reader(replace(self._options, versions=origin.versions))
                for file in origin.files():
                    if isinstance(file, LeftOut):
                        yield [file]
                    elif file.location not in skipped:
                        yield (own if origin.versions else reader).read(file)
        yield from ([item] for item in reader.finish())
        if acts := [origin for origin in self._origins if isinstance(origin, Act)]:
            from eurovoc_kg.sources.cellar.harvest import fetched_acts

            yield fetched_acts([(act.celex, act.language) for act in acts])

    def _usable(self, batch: Iterable[Located]) -> Iterator[tuple[str, Document]]:
        """The sound documents of one file, each with a language."""
        documents = filter(None, map(self._checked, batch))
        opening = list(islice(documents, _RECORDS_SAMPLED))
        # A title alone is too short to be sure of, so the file's main language counts too.
        unstated = [d.full_text[:200] for _, d in opening if not d.language and not self._language]
        usual = mode(map(detect_language, unstated)) if len(unstated) > 4 else ""
        for location, document in chain(opening, documents):
            if not document.language:
                language = self._language or detect_language(document.full_text, usual)
                document = replace(document, language=language)
            yield location, document

    def _checked(self, item: Located) -> tuple[str, Document] | None:
        if not isinstance(item, LeftOut):
            location = item[0]
            try:
                document = tidied(item[1], self._options.day_first)
                if document.text or document.title or self.allow_empty:
                    return location, document
                item = LeftOut(location, "it has no text")
            except InputError as error:
                item = LeftOut(location, str(error).rstrip("."))
        self.left_out.append(item)
        return None
