"""Documents from whatever the user names: files, folders, archives or a public corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import webencodings

from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.files import File, LeftOut, existing, files_in
from eurovoc_kg.sources.plain import read_plain_text
from eurovoc_kg.sources.records import Located, read_json, read_json_lines
from eurovoc_kg.sources.tei import read_tei
from eurovoc_kg.sources.tidy import tidied
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.wording import counted

Source = str | Path | Document

_READERS: dict[str, Callable[[File, str], Iterator[Located]]] = {
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".txt": read_plain_text,
    ".xml": read_tei,
}
_SPLITS = ("train", "dev", "test")


@dataclass
class Corpus:
    """The documents of some sources. What could not be read collects in `left_out`."""

    sources: Sequence[Source]
    language: str | None = None
    """For documents that do not state theirs."""
    encoding: str | None = None
    allow_empty: bool = False
    """Whether a document without any text is passed on."""
    left_out: list[LeftOut] = field(default_factory=list)
    location: str = field(default="", init=False)
    """Where the latest document came from."""

    def __post_init__(self) -> None:
        # Checked now, so that a typing error does not surface after minutes of other work.
        self._language = language_code(self.language) if self.language else ""
        if self.encoding and not webencodings.lookup(self.encoding):
            raise InputError(f"There is no encoding {self.encoding!r}. One is windows-1252.")
        self._readings = [self._reading(source) for source in self.sources]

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
        count = 0
        for item in (item for reading in self._readings for item in reading):
            outcome = item if isinstance(item, LeftOut) else self._checked(*item)
            if isinstance(outcome, LeftOut):
                self.left_out.append(outcome)
            else:
                count += 1
                yield outcome
        if not count:
            first, more = self.left_out[:1], len(self.left_out) - 1
            cause = f" {first[0]}." if first else ""
            others = f" {counted(more, 'other')} failed too." if more > 0 else ""
            raise InputError(f"Found no readable document.{cause}{others}")

    def _checked(self, location: str, document: Document) -> Document | LeftOut:
        self.location = location
        try:
            document = tidied(document, self._language)
        except InputError as error:
            return LeftOut(location, str(error).rstrip("."))
        if not document.full_text and not self.allow_empty:
            return LeftOut(location, "it has no text")
        return document

    def _reading(self, source: Source) -> Iterable[Located]:
        if isinstance(source, Document):
            return [(f"Document {source.id!r}", source)]
        name, _, split = str(source).partition(":")
        if name != "eurlex57k" or Path(source).exists():
            return self._read(files_in(existing(source)))
        if split and split not in _SPLITS:
            raise not_one_of("part of eurlex57k", split, _SPLITS)
        return self._read(_eurlex57k_files((split,) if split else _SPLITS))

    def _read(self, files: Iterable[File | LeftOut]) -> Iterator[Located]:
        for file in files:
            if isinstance(file, LeftOut):
                yield file
            elif file.suffix not in _READERS:
                yield LeftOut(file.location, f"its format is not one of {', '.join(_READERS)}")
            else:
                try:
                    yield from _READERS[file.suffix](file, self.encoding or "utf-8")
                except InputError as error:
                    yield LeftOut(file.location, str(error))


def _eurlex57k_files(splits: tuple[str, ...]) -> Iterator[File | LeftOut]:
    for file in files_in(downloads.fetch(downloads.EURLEX57K)):
        if isinstance(file, LeftOut) or {file.name.stem, file.name.parent.name} & set(splits):
            yield file
