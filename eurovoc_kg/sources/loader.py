"""Reading files into checked documents with a language, in pieces for parallel workers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from statistics import mode
from typing import NamedTuple

from eurovoc_kg.base.batches import in_batches
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.workers import spread
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.formats import read_file
from eurovoc_kg.sources.merging import stated_fields
from eurovoc_kg.sources.reading import ActPart, Located, Options, tidied_or_left_out
from eurovoc_kg.sources.stated_language import check_language, check_not_a_country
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


class _RecordBatch(NamedTuple):
    """Records of one source that are read but not yet checked."""

    size: int
    items: list[Item]
    usual_language: str


Piece = _WholeFile | _RecordBatch


@dataclass(frozen=True)
class Loader:
    language: str
    """The language of documents that state none; empty to detect it."""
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
        """Splits the items of one source into pieces."""
        usual, items = self._usual_language(items)
        for batch in in_batches(items, _size, _RECORDS_AT_ONCE, _BYTES_AT_ONCE):
            yield _RecordBatch(sum(map(_size, batch)), batch, usual)

    def documents(self, pieces: Iterable[Piece]) -> Iterator[Item]:
        batches = in_batches(pieces, lambda piece: piece.size, _PIECES_AT_ONCE, _BYTES_AT_ONCE)
        return chain.from_iterable(spread(self._of_batch, batches))

    def _of_batch(self, pieces: list[Piece]) -> list[Item]:
        found: list[Item] = []
        for piece in pieces:
            if isinstance(piece, _WholeFile):
                usual, items = self._usual_language(read_file(piece.file, piece.options))
            else:
                usual, items = piece.usual_language, iter(piece.items)
            found += (self._with_language(self._checked(item), usual) for item in items)
        return found

    def _usual_language(self, items: Iterable[Item]) -> tuple[str, Iterator[Item]]:
        """The commonest language of the first records, as a hint for short texts; and the items."""
        ahead, again = tee(items)
        valid = (x[1] for x in map(self._checked, ahead) if not isinstance(x, LeftOut | ActPart))
        opening = islice(valid, 0 if self.language else _RECORDS_SAMPLED)
        unstated = [document.full_text[:200] for document in opening if not document.language]
        return mode(map(detect_language, unstated)) if len(unstated) > 4 else "", again

    def _checked(self, item: Item) -> Item:
        if isinstance(item, ActPart):
            return item
        item = tidied_or_left_out(item, self.day_first)
        if isinstance(item, LeftOut) or self.allow_empty:
            return item
        location, document = item
        has_content = document.text or document.title or (self.storing and stated_fields(document))
        return item if has_content else LeftOut(location, "it has no text")

    def _with_language(self, item: Item, usual: str) -> Item:
        if isinstance(item, LeftOut | ActPart):
            return item
        location, document = item
        if language := document.language or self.language:
            try:
                if language != self.language:
                    check_language(document.text or document.title, language)
                elif self.storing:
                    check_not_a_country(document.text or document.title, language)
            except InputError as error:
                return LeftOut(location, str(error))
            return item if document.language else (location, replace(document, language=language))
        language = detect_language(document.full_text, usual)
        guessed = (*document.guessed, "language")
        return location, replace(document, language=language, guessed=guessed)


def _size(item: Item) -> int:
    document = None if isinstance(item, LeftOut) else item[1]
    return len(str(document.text)) if document else 0
