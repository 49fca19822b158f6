"""What the journal keeps of the rows of edited sheets.

Each entry is under a hash of the row's code. It has the subjects that were `taken` from the row,
or a whole `row` that waits for its document.
"""

from collections.abc import Set

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.graph.journal import Journal, JournalEntry
from eurovoc_kg.sources.readers.sheet import RowCode, SheetRow

AREA = "sheets"


def taken_subjects(journal: Journal) -> dict[str, list[str]]:
    """The digests of the lists that each row has given, the oldest first."""
    entries = journal.entries(AREA)
    return grouped((x.key, x.content["taken"]) for x in entries if "taken" in x.content)


def waiting_rows(journal: Journal) -> list[tuple[JournalEntry, SheetRow]]:
    """The rows that wait for their documents. Their descriptors are IRIs."""
    rows = ((x, SheetRow(*x.content["row"])) for x in journal.entries(AREA) if "row" in x.content)
    return [(entry, row._replace(code=RowCode(*row.code or ()))) for entry, row in rows]


def forget_waiting(journal: Journal, names: Set[str], who: str | None) -> None:
    """Blank these waiting rows, so that nothing names a document after it is removed."""

    def blanked(entry: JournalEntry) -> JournalEntry:
        is_done = entry.key in names and "row" in entry.content
        return entry._replace(content={}) if is_done else entry

    if done := [entry.key for entry, _ in waiting_rows(journal) if entry.key in names]:
        # Only a new entry makes the rows' layer stale.
        journal.append(AREA, ((name, {}) for name in done), who)
        journal.rewrite(AREA, lambda entries: map(blanked, entries))
