"""Writing documents' final subjects for a catalogue, and suggestions as a sheet to correct."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from eurovoc_kg.api import sheets
from eurovoc_kg.api.final_subjects import (
    CatalogueChoice,
    FinalSubjects,
    catalogue_entries,
    suggested_entry,
)
from eurovoc_kg.api.session import Session
from eurovoc_kg.base.atomic import check_content, check_ending, replacing
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.catalogue import eli
from eurovoc_kg.catalogue.entries import CatalogueEntry
from eurovoc_kg.catalogue.sheet import write_csv, write_xlsx
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.indexing.indexer import Indexed
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.files import LeftOut, existing
from eurovoc_kg.sources.reading import PROGRAM
from eurovoc_kg.sources.tidy import NOT_XML
from eurovoc_kg.steps.model import MODEL

MEDIA_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".csv": "text/csv",
    ".mrc": "application/marc",
    ".xml": "application/marcxml+xml",
    ".ttl": "text/turtle",
}
"""The endings of catalogue files."""
_SHEETS = {".xlsx": write_xlsx, ".csv": write_csv}


@dataclass
class Catalogued:
    """What a catalogue holds."""

    documents: Counter[str]
    """How many are confirmed, assigned by their source, suggested, or open."""
    left_out: list[LeftOut] = field(default_factory=list)
    """Files and records that could not be given their subjects."""


def catalogue_content(contents: Contents, ending: str, choice: CatalogueChoice) -> bytes:
    """The catalogue as a file with one of the endings in `MEDIA_TYPES`."""
    output = io.BytesIO()
    _writer(contents, ending)(output, catalogue_entries(contents, choice))
    return output.getvalue()


def write_catalogue(
    session: Session, file: str | Path, choice: CatalogueChoice, records: str | Path | None
) -> Catalogued:
    target = Path(file).expanduser()
    contents = session.read(*([MODEL] if choice.with_suggestions else []))
    if records is not None:
        from eurovoc_kg.api.record_copies import write_copies

        entries, left_out = write_copies(contents, existing(records), target, choice)
        return Catalogued(Counter(entry.status for entry in entries), left_out)
    check_ending(target, *MEDIA_TYPES)
    ending = target.suffix.lower()
    if ending in _SHEETS:
        sheets.check_replaceable(contents, target)
    else:
        check_content(target, "a catalogue of ours", _is_ours)
    entries = catalogue_entries(contents, choice)
    with replacing(target) as output:
        _writer(contents, ending)(output, entries)
    return Catalogued(Counter(entry.status for entry in entries))


def write_suggestions(
    session: Session, file: str | Path, indexed: Iterable[Indexed], corpus: Corpus
) -> int:
    """Write a sheet. A stored document that has subjects shows those, beside the suggestions."""
    check_ending(target := Path(file).expanduser(), *_SHEETS)
    manifest = session.workspace.manifest()
    contents = session.read() if manifest and "subjects" in manifest.layers else None
    sheets.check_replaceable(contents, target)
    final = FinalSubjects(contents) if contents else None
    entries = [suggested_entry(one, final) for one in indexed]
    # The last sheet may lie in the folder that was read.
    corpus.left_out[:] = [x for x in corpus.left_out if Path(x.location).name != target.name]
    if any(not entry.file for entry in entries):
        files = _files_by_text(corpus)
        entries = [replace(x, file=x.file or files.get(x.fingerprint, "")) for x in entries]
    # A file's name may hold what a workbook cannot.
    entries = [replace(x, file="") if NOT_XML.search(x.file) else x for x in entries]
    with replacing(target) as output:
        _SHEETS[target.suffix.lower()](output, entries)
    return len(entries)


def _writer(
    contents: Contents, ending: str
) -> Callable[[IO[bytes], Sequence[CatalogueEntry]], None]:
    from eurovoc_kg.catalogue.marc import write_marc, write_marcxml

    others = {".mrc": write_marc, ".xml": write_marcxml}
    return {**_SHEETS, **others}.get(ending) or partial(eli.write_eli, mint=contents.mint)


def _is_ours(target: Path) -> bool:
    """Whether `catalogue` wrote all of it. A library's export may hold some records of ours."""
    content, name = target.read_bytes(), PROGRAM.encode()
    if target.suffix.lower() == ".ttl":
        return content.startswith(eli.FIRST_LINE)
    if target.suffix.lower() == ".mrc":
        return content.count(b"\x1fa%s\x1fk" % name) == content.count(b"\x1d") > 0
    ours = content.count(b'>%s</subfield><subfield code="k">' % name)
    is_empty = content.endswith(b'slim"></collection>')
    return is_empty or ours == content.count(b"<record") > 0


def _files_by_text(corpus: Corpus) -> dict[str, str]:
    """The file or archive on this machine that each text is in, by its fingerprint."""
    found = {}
    with suppress(InputError, OSError):
        paths = (Path(x) for x in corpus.sources if isinstance(x, str | Path))
        again = replace(corpus, sources=[x for x in paths if x.is_file() or x.is_dir()])
        for document in again.documents(allow_empty=True):
            path = Path(re.sub(r"(, sheet .*)?, (line|row|record) \d+$", "", again.location))
            file = next((x for x in (path, *path.parents) if x.is_file()), None)
            found[document.fingerprint] = str(file.resolve()) if file else ""
    return found
