"""Metadata in separate files: Cellar notices, tables of ids, and Annif's subject files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.formats import kind_of, read_files, without_suffix
from eurovoc_kg.sources.merging import merged
from eurovoc_kg.sources.readers import tables
from eurovoc_kg.sources.reading import Located, Options, tidied_or_left_out
from eurovoc_kg.sources.stated_language import check_language
from eurovoc_kg.text.languages import detect_language

_CANDIDATES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xml", ".key")


class Descriptions:
    """Collects the metadata in a first pass, so that the order of the files does not matter."""

    def __init__(
        self, files: Iterable[File | LeftOut], options: Options, left_out: list[LeftOut]
    ) -> None:
        self.locations: set[str] = set()
        """The files that hold only metadata, and so need not be read again."""
        self._left_out = left_out
        self._titled: list[tuple[str, Document]] = []
        self._titles_used: set[tuple[str, str]] = set()
        self._options = options
        self._by_id: dict[str, list[tuple[str, Document]]] = {}
        self._by_file_name: dict[str, set[str]] = {}
        """A table may say report.pdf for the document whose id is report."""
        self._by_file: dict[str, tuple[str, ...]] = {}
        self._used: set[str] = set()
        lists: dict[str, tuple[str, ...]] = {}
        texts: dict[str, str] = {}
        for file in files:
            if isinstance(file, File) and file.suffix == ".txt":
                texts[_stem(file.location)] = file.location
            elif isinstance(file, File) and file.suffix in _CANDIDATES:
                self._take(file, lists)
        # In this order x.tsv, with IRIs, wins over x.key, with labels.
        for location, subjects in sorted(lists.items(), key=lambda item: item[0].lower()):
            if _stem(location) in texts:
                self._by_file[texts[_stem(location)]] = subjects
                self.locations.add(location)

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys([*self._by_id, *self._by_file_name]))

    def applied(self, location: str, document: Document) -> Document:
        """The document with the title, date and subjects given for it, in place of its own."""
        is_file = document.id not in self._by_id and (document.origin or document.is_celex)
        names = self._by_file_name.get(document.id, ())
        own = (x for x in names if len(names) == 1 or location.endswith(x.rpartition("/")[2]))
        work = next(own, "") if is_file else document.id
        records = [record for _, record in self._by_id.get(work, ())]
        listed = self._by_file.get(location, ())
        if not records and not listed:
            return document
        titles = (x.title for x in records if x.title and (is_file or _is_title_of(x, document)))
        title, date = next(titles, ""), next((x.date for x in records if x.date), "")
        self._titles_used.add((work, title))
        if document.origin and "language" in document.guessed:
            document = self._with_language(document, self._by_id.get(work, []))
        guessed = tuple(name for name in document.guessed if name == "language")
        given = Document(document.id, "", document.language, title, date, listed, guessed=guessed)
        return merged(document, self.with_subjects(given, work))

    def with_subjects(self, document: Document, work: str = "") -> Document:
        """The document with the subjects of all the work's rows added."""
        self._used.add(work or document.id)
        records = [document, *(x for _, x in self._by_id.get(work or document.id, ()))]
        subjects = tuple(dict.fromkeys(subject for x in records for subject in x.subjects))
        clears = any(x.clears_subjects for x in records)
        return replace(document, subjects=subjects, clears_subjects=clears)

    def unused_titles(self) -> list[tuple[str, Document]]:
        """The records whose title matched no document. Each becomes a document of its own."""
        return [x for x in self._titled if (x[1].id, x[1].title) not in self._titles_used]

    def unused(self) -> Iterator[LeftOut]:
        for work, records in self._by_id.items():
            if work not in self._used:
                reason = f"it describes {work}, but there is no document with that id"
                yield LeftOut(records[0][0], reason)

    def _with_language(self, document: Document, rows: list[tuple[str, Document]]) -> Document:
        """The document in the language that its row states, unless its text contradicts that."""
        for location, row in rows:
            if row.language:
                try:
                    check_language(document.text, row.language)
                except InputError as error:
                    self._left_out.append(LeftOut(location, str(error)))
                    break
                guessed = tuple(name for name in document.guessed if name != "language")
                return replace(document, language=row.language, guessed=guessed)
        return document

    def _take(self, file: File, lists: dict[str, tuple[str, ...]]) -> None:
        try:
            subjects = self._subject_list(file) if file.suffix in (".key", ".tsv") else None
            if subjects is not None:
                lists[file.location] = subjects
            kind = kind_of(file, self._options)
            describes = kind == "tables" and tables.describes(file, self._options)
        except InputError:
            return  # The second pass meets the same fault, and reports it.
        if describes or kind == "notices":
            self.locations.add(file.location)
            for item in read_files([file], self._options):
                self._keep(tidied_or_left_out(item))

    def _keep(self, item: Located) -> None:
        if isinstance(item, LeftOut):
            self._left_out.append(item)
            return
        location, record = item
        self._by_id.setdefault(record.id, []).append((location, record))
        if stem := without_suffix(record.id):
            self._by_file_name.setdefault(stem, set()).add(record.id)
        elif record.title:
            self._titled.append((location, record))

    def _subject_list(self, file: File) -> tuple[str, ...] | None:
        """The subjects in an Annif file: on each line `<IRI>`, a tab and a label, or a label."""
        if len(file.head()) >= 1 << 16:
            return None
        lines = [x.strip() for x in file.text(self._options.encoding).splitlines()]
        if not all(line.startswith("<") or "\t" not in line for line in lines):
            return None
        return tuple(line.partition("\t")[0].strip("<> ") for line in lines if line)


def _is_title_of(record: Document, document: Document) -> bool:
    """Whether the record's title is in the document's language, and so belongs to it."""
    if document.origin:
        return True
    return (record.language or detect_language(record.title)) == document.language


def _stem(location: str) -> str:
    return location.removesuffix(".gz").rpartition(".")[0]
