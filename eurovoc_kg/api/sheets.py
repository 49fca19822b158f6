"""Taking back an edited sheet: its rows become confirmations."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from eurovoc_kg.api import confirming
from eurovoc_kg.api.final_subjects import final_subjects, key_of_text
from eurovoc_kg.api.sheet_labels import row_subjects
from eurovoc_kg.base.atomic import check_content
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.edits.confirmations import Confirmation, confirmations
from eurovoc_kg.edits.review_entries import Key
from eurovoc_kg.edits.sheet_rows import AREA, forget_waiting, taken_subjects, waiting_rows
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.importing.documents import add_documents
from eurovoc_kg.sources.corpus import Corpus, Stored
from eurovoc_kg.sources.files import LeftOut, files_in
from eurovoc_kg.sources.formats import read_files
from eurovoc_kg.sources.readers.sheet import ReturnedSheet, SheetRow, digest
from eurovoc_kg.sources.reading import Options
from eurovoc_kg.steps import pipeline

logger = logging.getLogger(__name__)


class Uploads(Corpus):
    """Files that a visitor sent. The paths in their sheets are not ours to read."""

    def documents(
        self, stored: Stored | None = None, allow_empty: bool = False
    ) -> Iterator[Document]:
        # Once its path is gone, a file counts as moved, and a similar one would replace it.
        return (replace(x, path="") for x in super().documents(stored, allow_empty))


def add_with_sheets(draft: Draft, corpus: Corpus) -> Counter[str]:
    """Store the documents, then confirm what the sheets among the sources say about them."""
    counts = add_documents(draft, corpus)
    sheets = [x for x in corpus.left_out if isinstance(x, ReturnedSheet)]
    corpus.left_out[:] = [x for x in corpus.left_out if not isinstance(x, ReturnedSheet)]
    for sheet in sheets:
        corpus.left_out += sheet.faults
        if sheet.untouched:
            logger.info(
                "%s: passed over %s that nobody edited. To accept one, put x under 'checked'.",
                *(sheet.location, counted(sheet.untouched, "row")),
            )
    rows = [row for sheet in sheets for row in sheet.rows]
    fresh = set(map(_name, rows))
    earlier = [(x.who, row) for x, row in waiting_rows(draft.journal) if x.key not in fresh]
    if (rows or (sheets and not counts)) and not any(
        x.startswith("thesaurus") for x in draft.layers
    ):
        raise InputError("A sheet needs a thesaurus. Run `eurovoc-kg load standard` first.")
    if not rows and not earlier:
        return counts
    with_files = [] if isinstance(corpus, Uploads) else rows
    if documents := _documents_in_files(Contents(draft), with_files, corpus):
        counts += add_documents(draft, Corpus(documents))
    pipeline.update(draft)  # The rows are compared with the subjects as they now stand.
    contents = Contents(draft)
    ready = grouped((who, row) for who, row in earlier if _keys(contents, row))
    for who, own in (*ready.items(), (None, rows)):
        counts["confirmed"] += _take(contents, own, who, corpus.left_out)
    if counts["confirmed"] and not isinstance(corpus, Uploads):  # A server learns by itself.
        logger.info("The suggestions learn from these rows at the next `eurovoc-kg train`.")
    return +counts


def _take(
    contents: Contents, rows: Sequence[SheetRow], who: str | None, left_out: list[LeftOut]
) -> int:
    """Confirm each row whole, or leave it out whole. Returns how many documents changed."""
    journal = contents.state.journal
    taken, confirmed = taken_subjects(journal), confirmations(contents)
    lists, offered = dict[Key, list[str]](), dict[Key, confirming.Offer]()
    entries, waiting, settled = dict[str, object](), list[str](), set[str]()
    for row in rows:
        name, keys = _name(row), _keys(contents, row)
        settled.update([name] if keys else [])
        try:
            subjects = row_subjects(contents, row)
            wanted, earlier = digest(subjects), taken.get(name, [])
            if not keys and (not row.code or row.code.subjects):
                raise InputError(f"the workspace has no document {row.id!r}")
            if not keys:
                entries[name] = {"row": row._replace(descriptors=subjects)}
                waiting.append(row.id)
            elif wanted not in earlier[-1:]:
                for key in keys:
                    now = digest(final_subjects(contents, key, confirmed))
                    _check_not_stale(row, now, confirmed.get(key), wanted, earlier)
                    if set(lists.get(key, subjects)) != set(subjects):
                        raise InputError(f"an earlier row gives {row.id} other descriptors")
                lists.update(dict.fromkeys(keys, subjects))
                entries[name] = {"taken": wanted}
                shown = confirming.Offer(dict.fromkeys(row.uris, 0.0), tuple(row.uris))
                offered.update(dict.fromkeys(keys if row.is_suggested else (), shown))
        except InputError as error:
            left_out.append(LeftOut(row.location, str(error).rstrip(".")))
    changed = confirming.record(contents, lists, who, offered)
    forget_waiting(journal, settled | entries.keys(), who)
    journal.append(AREA, entries.items(), who)
    if waiting:
        logger.warning(
            "%s will be taken when you add these documents, which were not found: %s.",
            *(counted(len(waiting), "row"), first_few(waiting)),
        )
    return len(changed)


def _check_not_stale(
    row: SheetRow, now: str, found: Confirmation | None, wanted: str, taken: list[str]
) -> None:
    """Raises InputError if the row would undo newer work. `taken` is what it gave before."""
    # A row that never showed the document's subjects may replace only those of its source.
    is_as_written = now == row.code.subjects if row.code and row.code.subjects else not found
    if wanted != now and (wanted in taken or not (is_as_written or now in taken[-1:])):
        by = f" by {found.who} on {found.time[:10]}" if found else ""
        raise InputError(
            f"the subjects of {row.id} were changed{by}, and this row does not know of it. "
            "To change them again, write a new sheet"
        )


def check_replaceable(contents: Contents | None, target: Path) -> None:
    """Refuse to write over another file than a sheet of ours, or over edits that would be lost."""
    found = list(read_files(files_in(target), Options())) if target.is_file() else []
    sheets = [x for x in found if isinstance(x, ReturnedSheet)]
    check_content(target, "a sheet of ours", lambda _: len(sheets) == len(found) > 0)
    if any(sheet.has_notes for sheet in sheets):
        raise InputError(f"{target} has columns that someone added. Choose another name.")
    rows = [row for sheet in sheets for row in sheet.rows]
    if any(x.faults for x in sheets) or (rows and not (contents and _are_kept(contents, rows))):
        raise InputError(
            f"{target} has edits that are not in the workspace. Give it to `eurovoc-kg add` "
            "first, or choose another name."
        )


def _are_kept(contents: Contents, rows: list[SheetRow]) -> bool:
    kept = taken_subjects(contents.state.journal)
    kept.update(
        (x.key, [digest(row.descriptors)]) for x, row in waiting_rows(contents.state.journal)
    )
    try:
        return all(digest(row_subjects(contents, x)) in kept.get(_name(x), ()) for x in rows)
    except InputError:
        return False


def _name(row: SheetRow) -> str:
    return digest_of([str(row.code or (row.id, row.language))])


def _keys(contents: Contents, row: SheetRow) -> list[Key]:
    """The stored documents that a row is about."""
    if not row.code:
        with suppress(InputError):
            return confirming.versions(contents, row.id, row.language or None)
        return []
    key = row.id, row.language
    if row.code.subjects and key in contents.fingerprints:
        return [key]
    # It was not stored when the row was written, and last week's file may have the same name.
    if found := key_of_text(contents, key, row.code.text, bool(row.file)):
        return [found]
    # A table may have given it another title since.
    versions = contents.texts.with_ids({row.id}) if row.id in contents.versions else ()
    retitled = (replace(x, title=title) for x in versions for title in ("", row.title))
    return [x.key for x in retitled if x.fingerprint == row.code.text][:1]


def _documents_in_files(
    contents: Contents, rows: Iterable[SheetRow], corpus: Corpus
) -> list[Document]:
    """The rows' documents that are not stored, from files that still have the very same text."""
    new = (x for x in rows if x.code and not x.code.subjects and not _keys(contents, x))
    taken, documents = taken_subjects(contents.state.journal), []
    for file, own in grouped((Path(x.file), x) for x in new if _name(x) not in taken).items():
        wanted = grouped((row.code.text, row) for row in own if row.code)
        with suppress(InputError, OSError):  # The rows then wait.
            source = replace(corpus, sources=[file] if file.is_file() else [], input_format=None)
            for found in source:
                for row in wanted.get(found.fingerprint, ()):
                    if found.origin or found.id == row.id:
                        documents.append(replace(found, id=row.id, language=row.language))
    return documents
