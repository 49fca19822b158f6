"""From files to sound documents with a language, in pieces that workers can do on their own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from statistics import mode
from typing import NamedTuple

from eurovoc_kg.base.batches import in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.workers import spread
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.formats import read_file
from eurovoc_kg.sources.merging import stated_fields
from eurovoc_kg.sources.reading import ActPart, Located, Options
from eurovoc_kg.sources.stated_language import check_language, check_not_a_country
from eurovoc_kg.sources.tidy import tidied
from eurovoc_kg.text.languages import detect_language

Item = Located | ActPart

_RECORDS_SAMPLED = 30
_RECORDS_AT_ONCE = 1000
_PIECES_AT_ONCE = 100
_BYTES_AT_ONCE = 2_000_000


class _WholeFile(NamedTuple):
    size: int
    file: File
    options: Options


class _Records(NamedTuple):
    """Some of what one source holds, read but not yet checked."""

    size: int
    items: list[Item]
    usual_language: str


Piece = _WholeFile | _Records


@dataclass(frozen=True)
class Intake:
    language: str
    """For documents that do not state theirs; empty to detect it."""
    day_first: bool | None
    allow_empty: bool
    storing: bool
    """Whether they go into a workspace, where a record may only describe a stored document."""

    def of_file(self, file: File, options: Options) -> Iterable[Piece]:
        """A small file goes to a worker whole. A large one is cut into records here."""
        if portable := file.portable():
            return [_WholeFile(portable[1], portable[0], options)]
        return self.of_records(read_file(file, options))

    def of_records(self, items: Iterable[Item]) -> Iterator[Piece]:
        """`items` are those of one source."""
        usual, items = self._usual_language(items)
        for batch in in_batches(items, _size, _RECORDS_AT_ONCE, _BYTES_AT_ONCE):
            yield _Records(sum(map(_size, batch)), batch, usual)

    def documents(self, pieces: Iterable[Piece]) -> Iterator[Item]:
        parcels = in_batches(pieces, lambda piece: piece.size, _PIECES_AT_ONCE, _BYTES_AT_ONCE)
        return chain.from_iterable(spread(self._of_parcel, parcels))

    def _of_parcel(self, pieces: list[Piece]) -> list[Item]:
        found: list[Item] = []
        for piece in pieces:
            if isinstance(piece, _WholeFile):
                usual, items = self._usual_language(read_file(piece.file, piece.options))
            else:
                usual, items = piece.usual_language, iter(piece.items)
            found += (self._with_language(self._checked(item), usual) for item in items)
        return found

    def _usual_language(self, items: Iterable[Item]) -> tuple[str, Iterator[Item]]:
        """A title alone is too short to be sure of, so the file's main language counts too."""
        ahead, again = tee(items)
        sound = filter(None, (_document(self._checked(item)) for item in ahead))
        opening = islice(sound, 0 if self.language else _RECORDS_SAMPLED)
        unstated = [document.full_text[:200] for document in opening if not document.language]
        return mode(map(detect_language, unstated)) if len(unstated) > 4 else "", again

    def _checked(self, item: Item) -> Item:
        if isinstance(item, LeftOut | ActPart):
            return item
        location = item[0]
        try:
            document = tidied(item[1], self.day_first)
        except InputError as error:
            return LeftOut(location, str(error).rstrip("."))
        describes = self.storing and stated_fields(document)
        if document.text or document.title or describes or self.allow_empty:
            return location, document
        return LeftOut(location, "it has no text")

    def _with_language(self, item: Item, usual: str) -> Item:
        if isinstance(item, LeftOut | ActPart):
            return item
        location, document = item
        if language := document.language or self.language:
            try:
                self._check_language(document.text or document.title, language)
            except InputError as error:
                return LeftOut(location, str(error))
            return item if document.language else (location, replace(document, language=language))
        language = detect_language(document.full_text, usual)
        guessed = (*document.guessed, "language")
        return location, replace(document, language=language, guessed=guessed)

    def _check_language(self, text: str, language: str) -> None:
        if language != self.language:
            check_language(text, language)
        elif self.storing:
            check_not_a_country(text, language)


def _document(item: Item) -> Document | None:
    return None if isinstance(item, LeftOut | ActPart) else item[1]


def _size(item: Item) -> int:
    document = None if isinstance(item, LeftOut) else item[1]
    return len(str(document.text)) if document else 0
