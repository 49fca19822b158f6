"""A corpus that is read a batch at a time, so that it need not fit in memory."""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base.batches import Listed, characters, in_batches
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.base.workers import share, spread
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.token_cache import TokenCache
from eurovoc_kg.text.tokens import Tokens, concatenated

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Reader = Callable[[int, list[int]], Iterable[Document]]
"""Gives the documents at some positions of batch n, in a form that can be sent to a worker."""

# A sample's texts may be this long on average. If they are longer, it has fewer of them.
_SAMPLE_CHARACTERS = 6000
# Any work on so many documents takes longer than starting workers does.
_WORTH_WORKERS = 15_000


class _Listing(NamedTuple):
    record: Document
    """Without its title and text."""
    fingerprint: str

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def language(self) -> str:
        return self.record.language

    @property
    def key(self) -> tuple[str, str]:
        return self.record.key


@dataclass(frozen=True)
class BatchedDocuments:
    """Some rows of a corpus. All selections from one corpus share its tokens and `fitted`."""

    rows: Array
    _listed: Sequence[Listed]
    _starts: Sequence[int]
    """Each batch's first row, and the end of the last."""
    _read: Reader
    _tokens: TokenCache
    fitted: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    """The latest term spaces that were fitted to this corpus, by their inputs."""

    @classmethod
    def read_by(
        cls, read: Reader, batches: Sequence[Sequence[Listed]], folder: Path | None = None
    ) -> Self:
        """Tokens are kept in a temporary file in `folder`."""
        listed, starts = list(chain.from_iterable(batches)), [0, *accumulate(map(len, batches))]
        return cls(np.arange(len(listed)), listed, starts, read, TokenCache(len(listed), folder))

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        batches = list(in_batches(documents, characters))
        return cls.read_by(lambda n, positions: [batches[n][at] for at in positions], batches)

    @classmethod
    def on_disk(cls, documents: Iterable[Document]) -> Self:
        """As `of`, but the texts wait in a temporary file."""
        file, listed = Scratch(), []
        for batch in in_batches(documents, characters):
            file.append(json.dumps([(x.title, x.text) for x in batch]).encode())
            listed.append([_Listing(replace(x, title="", text=""), x.fingerprint) for x in batch])

        def read(number: int, positions: list[int]) -> list[Document]:
            texts, own = json.loads(file[number]), listed[number]
            return [replace(own[n].record, title=texts[n][0], text=texts[n][1]) for n in positions]

        return cls.read_by(read, listed)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(self.batches())

    @cached_property
    def entries(self) -> list[Listed]:
        return [self._listed[row] for row in self.rows.tolist()]

    def take(self, positions: Array | list[int]) -> Self:
        """The documents at these positions, which must be in ascending order."""
        return replace(self, rows=self.rows[np.asarray(positions, dtype=np.int64)])

    def map(
        self, work: Callable[[Iterable[Document]], Outcome], description: str
    ) -> Iterator[Outcome]:
        """The result of `work` for each batch, computed on the workers."""
        return self._spread(work, self.batches(), description)

    def map_analysed(
        self, work: Callable[[Analysis], Outcome], description: str
    ) -> Iterator[Outcome]:
        """Like `map`, but each batch comes with its tokens."""
        self.tokenize()
        return self._spread(work, map(self._analysed, self._by_batch), description)

    def map_here(self, work: Callable[[Analysis], Outcome]) -> list[Outcome]:
        """Like `map_analysed`, in threads. It suits array work whose results are large."""
        self.tokenize()
        return on_all_cores(lambda batch: work(self._analysed(batch)), self._by_batch)

    def analysis(self) -> Analysis:
        """All these documents and their tokens, in memory."""
        self.tokenize()
        parts = grouped(x for _, rows in self._by_batch for x in self._by_language(rows).items())
        tokens = {x: concatenated([self._tokens[rows] for rows in parts[x]]) for x in sorted(parts)}
        return Analysis(list(self.batches()), tokens)

    def tokenize(self) -> None:
        """Tokenise, on the workers, those documents whose tokens are not cached yet."""
        if new := replace(self, rows=self.rows[self._tokens.lacks(self.rows)]):
            found = new.map(_tokens_by_language, "Tokenising")
            for (_, rows), tokens in zip(new._by_batch, found, strict=True):
                for language, own in self._by_language(rows).items():
                    self._tokens.add(own, tokens[language])

    def sample(self, most: int, key: Callable[[Listed], str]) -> Self:
        """Up to `most` documents, held in memory: those whose keys have the lowest hashes."""
        hashes = [hashlib.sha256(key(entry).encode()).digest() for entry in self.entries]
        drawn = self.rows[sorted(range(len(self)), key=hashes.__getitem__)[:most]].tolist()
        rank = {row: number for number, row in enumerate(drawn)}
        kept: dict[int, Document] = {}
        held, last = 0, len(drawn) - 1
        for row, document in zip(sorted(drawn), replace(self, rows=np.sort(drawn)), strict=True):
            if rank[row] <= last:
                kept[row] = document
                held += characters(document)
            while held > most * _SAMPLE_CHARACTERS and last:
                held -= characters(kept.pop(drawn[last])) if drawn[last] in kept else 0
                last -= 1
        return replace(
            self,
            rows=np.fromiter(kept, np.int64),
            _read=lambda n, positions: [kept[self._starts[n] + at] for at in positions],
        )

    def batches(self) -> Iterator[Iterable[Document]]:
        return (self._read(n, (rows - self._starts[n]).tolist()) for n, rows in self._by_batch)

    def _spread(
        self, work: Callable[[Item], Outcome], batches: Iterable[Item], description: str
    ) -> Iterator[Outcome]:
        outcomes = (share if len(self) >= _WORTH_WORKERS else spread)(work, batches)
        return progress.track(outcomes, description, len(self._by_batch))

    @cached_property
    def _by_batch(self) -> list[tuple[int, Array]]:
        bounds = pairwise(np.searchsorted(self.rows, self._starts).tolist())
        return [(n, self.rows[a:b]) for n, (a, b) in enumerate(bounds) if b > a]

    def _analysed(self, batch: tuple[int, Array]) -> Analysis:
        return replace(self, rows=batch[1]).analysis()

    def _by_language(self, rows: Array) -> dict[str, Array]:
        languages = np.array([self._listed[row].language for row in rows.tolist()])
        return {language: rows[languages == language] for language in np.unique(languages).tolist()}


def _tokens_by_language(documents: Iterable[Document]) -> dict[str, Tokens]:
    return Analysis.of(documents).tokens
