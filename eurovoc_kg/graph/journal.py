"""What people decided. It is written at once, without waiting for the workspace's lock.

No entry is ever deleted. Steps turn the journal into layers, so no rerun can lose one.
"""

import getpass
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.graph.locks import READ_ONLY
from eurovoc_kg.graph.manifest import FORMAT_VERSION
from eurovoc_kg.sources.tidy import one_line

SEALED = "sealed"
"""The key of an entry whose own key and content are encrypted."""
_SCHEMA = """CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY, area TEXT, key TEXT, content TEXT, who TEXT, time TEXT)"""
_ENTRIES = "SELECT key, content, who, time, number FROM entries WHERE area = ? ORDER BY number"
_SECONDS_TO_WAIT = 30
_ACTING: ContextVar[str] = ContextVar("acting", default="")


class JournalEntry(NamedTuple):
    key: str
    content: Any
    who: str
    time: str
    """An xsd:dateTime."""


def _entry(row: Any) -> JournalEntry:
    key, content, who, time, _ = row
    return JournalEntry(key, json.loads(content), who, time)


@contextmanager
def acting_as(who: str) -> Iterator[None]:
    """Within the block, `who` counts as the user who runs the program, as a visitor must."""
    token = _ACTING.set(who)
    try:
        yield
    finally:
        _ACTING.reset(token)


def reviewer_name(who: str | None) -> str:
    """The name on one line. Without one, the name of the user who runs the program."""
    name = (_ACTING.get() or getpass.getuser()) if who is None else one_line(who)
    if not any(map(str.isalnum, name)):
        raise InputError("A name needs at least one letter or digit.")
    return name


class Journal:
    def __init__(self, workspace: Path) -> None:
        self._file = workspace / "journal.sqlite"

    def append(self, area: str, entries: Iterable[tuple[str, Any]], who: str | None = None) -> None:
        """Record keys with their JSON content. All are on disk when this returns, or none."""
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        author = reviewer_name(who)
        rows = [(area, key, json.dumps(content), author, now) for key, content in entries]
        with self._connection() as database:
            # A server counts an area's entries several times a second.
            database.execute("CREATE INDEX IF NOT EXISTS areas ON entries (area)")
            database.executemany("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def rewrite(
        self, area: str, change: Callable[[list[JournalEntry]], Iterable[JournalEntry]]
    ) -> None:
        """Change entries in place, one for one. The file keeps nothing of what they said."""
        if not self._file.exists():
            return
        with self._connection() as database:
            database.execute("BEGIN IMMEDIATE")
            rows = database.execute(_ENTRIES, (area,)).fetchall()
            old = list(map(_entry, rows))
            changed = [
                (new.key, json.dumps(new.content), row[-1])
                for row, entry, new in zip(rows, old, change(old), strict=True)
                if new != entry
            ]
            database.executemany(
                "UPDATE entries SET key = ?, content = ? WHERE number = ?", changed
            )
            database.commit()
            if changed:
                database.execute("VACUUM")

    def entries(self, area: str) -> list[JournalEntry]:
        """Every entry that is not sealed, the oldest first."""
        return [_entry(row) for row in self._select(_ENTRIES, area) if row[0] != SEALED]

    def latest(self, area: str) -> list[JournalEntry]:
        """The newest entry for each key, in the order they were made."""
        rows = self._select(
            "SELECT key, content, who, time, MAX(number) FROM entries WHERE area = ? "
            "GROUP BY key ORDER BY MAX(number)",
            area,
        )
        return list(map(_entry, rows))

    def length(self, area: str) -> int:
        """The number of entries in an area."""
        rows = self._select("SELECT COUNT(*) FROM entries WHERE area = ?", area)
        return rows[0][0] if rows else 0

    def _select(self, query: str, area: str) -> list[Any]:
        if not self._file.exists():
            return []
        with self._connection() as database:
            return database.execute(query, (area,)).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, _SECONDS_TO_WAIT)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise EurovocKgError(f"{self._file} has a newer format. Upgrade eurovoc-kg.")
                if not version:
                    database.executescript(f"{_SCHEMA}; PRAGMA user_version = {FORMAT_VERSION}")
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                raise EurovocKgError(READ_ONLY) from error
            raise EurovocKgError(f"Cannot use {self._file}: {error}.") from error
