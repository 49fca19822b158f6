"""The titles and descriptors of the works that Cellar has indexed, kept in the user's cache.

Cellar counts each day's works and descriptors, and only days whose counts have changed are
fetched. So a work is found however long after its date it was indexed.
"""

import hashlib
import json
import logging
import zlib
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from eurovoc_kg import progress
from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.batches import in_batches
from eurovoc_kg.base.cache import cache_folder
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.net.errors import Unavailable
from eurovoc_kg.sources.cellar import TITLES
from eurovoc_kg.sources.cellar.selection import Selection

if TYPE_CHECKING:
    from eurovoc_kg.sources.cellar.title_queries import DayCount, TitleQueries

logger = logging.getLogger(__name__)

Year = dict[str, dict[str, Any]]
"""A file of the cache: for each day, its `count` and its `works`."""

_SINCE = "2015-01-01"  # EURLEX57K ends early in that year.
# So that a reply stays under 10,000 rows, past which Cellar is not known to be reliable.
_WORKS_A_QUERY = 8000
# A few thousand works teach a lexicon, and each costs up to 23 more titles.
_TRANSLATED_ONE_IN = 32
_BYTES_A_WORK = 1400  # In SPARQL's JSON, with its share of the translations.


class Titles:
    """Documents without a text, by date. Iterating fetches what the cache lacks.

    Without a `language`, they are in English, and a sample is also in the other languages.
    """

    def __init__(
        self,
        selection: Selection | None = None,
        language: str = "",
        limit: int | None = None,
        refresh: bool = False,
    ) -> None:
        selection = selection or Selection()
        if not selection.since and "" < selection.until < _SINCE:
            raise InputError(f"Titles are taken from {_SINCE} on. For earlier ones, give --since.")
        today = date.today().isoformat()  # Later dates are typing errors.
        self._first, self._last = selection.since or _SINCE, min(selection.until or today, today)
        self._selection = selection
        self._language, self._one_in = language or "en", 0 if language else _TRANSLATED_ONE_IN
        self._limit, self._refresh = limit, refresh
        kind = repr((selection.types, selection.descriptors, self._language, self._one_in))
        self._folder = cache_folder() / TITLES / hashlib.sha256(kind.encode()).hexdigest()[:12]

    def __iter__(self) -> Iterator[Document]:
        self._fetch()
        for versions in islice(self._works(), self._limit):
            yield from versions

    def download_size(self) -> int:
        """About how many bytes are still to be fetched."""
        return _works_in(*map(self._missing, self._counts)) * _BYTES_A_WORK

    @cached_property
    def _queries(self) -> "TitleQueries":
        from eurovoc_kg.sources.cellar.title_queries import TitleQueries

        return TitleQueries(self._selection, self._language, self._one_in)

    @cached_property
    def _counts(self) -> "dict[int, dict[str, DayCount]]":
        """By year and day."""
        counts = {}
        years = range(int(self._first[:4]), int(self._last[:4]) + 1)
        for year in progress.track(years, "Counting Cellar's titles"):
            first, last = max(self._first, f"{year}-01-01"), min(self._last, f"{year}-12-31")
            counts[year] = self._queries.counts(first, last)
            # An empty result is also how Cellar fails.
            if not counts[year] and any(first <= day <= last for day in self._known(year)):
                raise Unavailable(f"Cellar lists no work of {year}, although it did before")
            if self._limit and _works_in(*counts.values()) >= self._limit:
                spare = self._limit - _works_in(*counts.values()) + _works_in(counts[year])
                counts[year] = _first_days(counts[year], spare)
                break
        if self._selection == Selection() and not any(counts.values()):
            raise Unavailable("Cellar lists no indexed work at all")
        return counts

    def _missing(self, year: int) -> "dict[str, DayCount]":
        known = {day: tuple(held["count"]) for day, held in self._known(year).items()}
        return {day: count for day, count in self._counts[year].items() if known.get(day) != count}

    def _fetch(self) -> None:
        missing = {year: days for year in self._counts if (days := self._missing(year))}
        if total := _works_in(*missing.values()):
            logger.info("Fetching the titles of %s from Cellar.", counted(total, "work"))
            self._folder.mkdir(parents=True, exist_ok=True)
            with progress.task("Fetching titles", total) as advance:
                for year, days in missing.items():
                    self._fetch_year(year, days, advance)

    def _fetch_year(
        self, year: int, days: "dict[str, DayCount]", advance: progress.Advance
    ) -> None:
        from eurovoc_kg.sources.cellar.catalogue import retried

        held, most = self._held(year), _WORKS_A_QUERY

        def fetch_window() -> None:
            nonlocal most
            window = _first_days(days, most)
            try:
                found = self._queries.works(window)
            except Unavailable:
                most = _works_in(window) // 2  # It may have been too much for Cellar.
                raise
            held.update({day: {"count": days.pop(day), "works": found[day]} for day in window})
            write_file(self._folder / f"{year}.json", json.dumps(held, ensure_ascii=False).encode())
            advance(_works_in(window))

        while days:
            retried(fetch_window)

    def _works(self) -> Iterator[list[Document]]:
        seen = set()  # A work may have several dates.
        for year, days in self._counts.items():
            held = self._held(year)
            for day in days:
                for work, subjects, titles in held[day]["works"]:
                    if work not in seen:
                        seen.add(work)
                        yield self._versions(work, day, tuple(subjects), titles)

    def _versions(
        self, work: str, day: str, subjects: tuple[str, ...], titles: dict[str, str]
    ) -> list[Document]:
        """Only one translation has the subjects, or the work would count 24 times in training."""
        others = sorted(titles.keys() - {self._language}) or [""]
        labelled = (self._language, others[zlib.adler32(work.encode()) % len(others)])
        return [
            Document(work, "", language, title, day, subjects if language in labelled else ())
            for language, title in titles.items()
            if title
        ]

    def _known(self, year: int) -> Year:
        return {} if self._refresh else self._held(year)

    def _held(self, year: int) -> Year:
        try:
            return dict(json.loads((self._folder / f"{year}.json").read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}


def _works_in(*periods: "dict[str, DayCount]") -> int:
    return sum(count.works for days in periods for count in days.values())


def _first_days(days: "dict[str, DayCount]", works: int) -> "dict[str, DayCount]":
    """The fewest days, at least one, that have so many works; all if they have fewer."""
    return dict(next(in_batches(days.items(), lambda day: day[1].works, len(days), works)))
