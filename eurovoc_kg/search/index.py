"""The search index of one batch of documents. It never changes once it is made."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.tokens import numbered
from eurovoc_kg.text.words import WORD

Members = Archive | Mapping[str, Any]

# Texts are stored in groups of this size, so that showing a hit reads little.
_PAGE = 25


def index_members(documents: Sequence[Document], places: Iterable[Counter[int]]) -> dict[str, Any]:
    """`places` has, for each document, how often it mentions each GeoNames id."""
    languages = sorted({document.language for document in documents})
    mentions = [(row, *uses) for row, own in enumerate(places) for uses in own.items()]
    members: dict[str, Any] = {
        "languages": languages,
        "dates": [d.date or str(d.year or "") for d in documents],
        "places": np.array(mentions, dtype=np.int32).reshape(-1, 3),
    }
    for language in languages:
        rows = [row for row, document in enumerate(documents) if document.language == language]
        words = _words([documents[row] for row in rows], language)
        members |= prefixed(language, {"rows": np.array(rows), **words})
    for number, span in enumerate(m.slices(len(documents), _PAGE)):
        members[f"pages/{number}"] = list(map(vars, documents[span]))
    return members


def _words(documents: Sequence[Document], language: str) -> dict[str, Any]:
    stem = search_stemmer(language)
    written = numbered(WORD.findall(document.full_text) for document in documents)
    stems = written.rewritten(stem)
    sequence = stems.numbers.astype(np.min_scalar_type(len(stems.words)))
    positions = np.arange(len(sequence))
    owners = stems.owners(positions)
    title_lengths = np.array([len(WORD.findall(document.title)) for document in documents])
    in_title = stems.offsets(positions) < title_lengths[owners]
    shape = (len(stems.words), len(documents))
    # A stemmer treats "securite" unlike "sécurité", so such spellings are listed.
    accented = {(folded(x), stem(x)) for x in written.words if not x.isascii()}
    return {
        "stems": stems.words,
        "unaccented": sorted((plain, key) for plain, key in accented if stem(plain) != key),
        "postings": m.from_cells(sequence, owners, shape),
        "title_postings": m.from_cells(sequence[in_title], owners[in_title], shape),
        "sequence": sequence,
        "lengths": np.diff(stems.starts),
    }


class Shard:
    """The index of the documents of one batch that are in one language."""

    def __init__(self, members: Members, language: str, first_row: int) -> None:
        self._members = members
        self.language = language
        self.rows: Array = self._member("rows") + first_row
        self.lengths: Array = self._member("lengths")

    def unaccented(self, word: str) -> list[str]:
        """The stems of the words that equal `word` if their accents are ignored."""
        return self._unaccented.get(folded(word), [])

    def uses(self, stems: Iterable[str], in_title: bool = False) -> Array:
        """How often each document has any of these."""
        postings = self._kept("title_postings" if in_title else "postings")
        found = np.zeros(len(self.rows), dtype=np.float32)
        for number in self._known(stems):
            cells = slice(postings.indptr[number], postings.indptr[number + 1])
            found[postings.indices[cells]] += postings.data[cells]
        return found

    def phrase_uses(self, words: Sequence[Iterable[str]]) -> Array:
        """How often each document has these words in a row. Each word is a choice of stems."""
        choices = [self._known(stems) for stems in words]
        if not all(choices):
            return np.zeros(len(self.rows), dtype=np.float32)
        sequence = self._kept("sequence")
        starts = np.concatenate([np.flatnonzero(sequence == number) for number in choices[0]])
        # Every text ends with an empty word, which nothing matches.
        for offset, numbers in enumerate(choices[1:], start=1):
            starts = starts[np.isin(sequence[starts + offset], numbers)]
        owners = np.searchsorted(np.cumsum(self.lengths), starts, side="right")
        return np.bincount(owners, minlength=len(self.rows)).astype(np.float32)

    def totals(self) -> dict[str, int]:
        """How often each stem is used."""
        uses = m.sums(self._member("postings"), axis=1).astype(np.int64).tolist()
        return dict(zip(self._member("stems"), uses, strict=True))

    def _known(self, stems: Iterable[str]) -> list[int]:
        return [self._numbers[stem] for stem in stems if stem and stem in self._numbers]

    def _member(self, name: str) -> Any:
        return self._members[f"{self.language}/{name}"]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self._member("stems"))}

    @cached_property
    def _unaccented(self) -> dict[str, list[str]]:
        return grouped(self._member("unaccented"))

    @memoized
    def _kept(self, name: str) -> Any:
        """Like `_member`, for those that every query needs: they stay in memory."""
        return self._member(name)


class SearchIndex:
    """The indexes of all batches. Rows are numbered through the batches in order."""

    def __init__(self, batches: Sequence[Members]) -> None:
        self._batches = batches
        dates = [batch["dates"] for batch in batches]
        self._starts = np.cumsum([0, *map(len, dates)])
        self.dates = np.array([date for part in dates for date in part], dtype="U10")
        self.shards = [
            Shard(batch, language, first)
            for batch, first in zip(batches, self._starts.tolist(), strict=False)
            for language in batch["languages"]
        ]

    def __len__(self) -> int:
        return len(self.dates)

    def document(self, row: int) -> Document:
        batch = int(np.searchsorted(self._starts, row, side="right")) - 1
        page, at = divmod(row - int(self._starts[batch]), _PAGE)
        record = self._batches[batch][f"pages/{page}"][at]
        return Document(**{**record, "subjects": tuple(record["subjects"])})

    def in_language(self, language: str) -> list[Shard]:
        return [shard for shard in self.shards if shard.language == language]

    @cached_property
    def word_counts(self) -> "WordCounts":
        return WordCounts(self.shards)

    @cached_property
    def languages(self) -> list[str]:
        return sorted({shard.language for shard in self.shards})

    @cached_property
    def places(self) -> Array:
        """Three columns: a document's row, a GeoNames id, and how often it is mentioned."""
        pairs = zip(self._batches, self._starts.tolist(), strict=False)
        shifted = [batch["places"] + np.array([first, 0, 0]) for batch, first in pairs]
        return np.concatenate([np.empty((0, 3), dtype=np.int64), *shifted])


class WordCounts:
    """How often a collection uses each stem. A language is added up on first use."""

    def __init__(
        self, shards: Sequence[Shard], added: dict[str, Counter[str]] | None = None
    ) -> None:
        self._shards = shards
        self._added = added or {}

    def __getitem__(self, language: str) -> Counter[str]:
        if language not in self._added:
            totals: Counter[str] = Counter()
            for shard in self._shards:
                if shard.language == language:
                    totals.update(shard.totals())
            self._added[language] = totals
        return self._added[language]

    @memoized
    def size(self, language: str) -> int:
        return self[language].total()

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the totals are sent to a worker, not the index."""
        languages = {shard.language for shard in self._shards}.union(self._added)
        return type(self), ((), {language: self[language] for language in languages})
