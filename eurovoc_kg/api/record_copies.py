"""Writing subjects into copies of the user's own files, without replacing any other file."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from eurovoc_kg.api.final_subjects import (
    CatalogueChoice,
    FinalSubjects,
    catalogue_entries,
    key_of_text,
)
from eurovoc_kg.base.atomic import check_content, write_file
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.catalogue.copies import Copier
from eurovoc_kg.catalogue.entries import CatalogueEntry
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.sources.files import File, LeftOut, files_in
from eurovoc_kg.sources.tidy import document_id, tidied
from eurovoc_kg.text.languages import language_code

logger = logging.getLogger(__name__)


def write_copies(
    contents: Contents, source: Path, target: Path, choice: CatalogueChoice
) -> tuple[list[CatalogueEntry], list[LeftOut]]:
    """Returns the entries that had a record, and what could not be given its subjects."""
    if target.resolve().is_relative_to(source.resolve()) or (
        target.is_dir() and (target / source.name).resolve() == source.resolve()
    ):
        raise InputError(f"The copy must not replace {source} or lie in it. Choose another name.")
    iris, entries = FinalSubjects(contents).iris, catalogue_entries(contents, choice)
    copier, copies = Copier(_finder(contents, entries), iris), dict[Path, bytes]()
    # Two files that are equal once this has run differ only in the subjects that we manage.
    everything = catalogue_entries(contents, CatalogueChoice()) if choice.since else entries
    bare = [replace(x, headings=[], dropped={*x.dropped, *x.subjects}) for x in everything]
    stripper = Copier(_finder(contents, bare), iris)
    for file in files_in(source):
        try:
            if isinstance(file, LeftOut) or (content := copier.copy(file)) is None:
                copier.unread += [file] if isinstance(file, LeftOut) else []
                continue
        except InputError as error:
            copier.unread.append(LeftOut(file.location, str(error)))
            continue
        is_single = file.location == str(source) and not target.is_dir()
        path = target if is_single else target / _inside(file.name)
        if is_single and path.suffix.lower() != file.suffix:
            raise InputError(f"The copy keeps the format of {source}: end it in {file.suffix}.")
        check_content(path, f"a copy of {file.location}", partial(_is_copy, stripper.copy, file))
        if copies.setdefault(path, content) != content:
            raise InputError(f"Two files in {source} would both be copied to {path}.")
    if not copies:
        why = f" {copier.unread[0]}." if copier.unread else ""
        raise InputError(f"Found no MARC 21, MARCXML or Akoma Ntoso to copy in {source}.{why}")
    if entries and not copier.found:
        chosen = "document that was chosen" if choice.since else "document"
        logger.warning("No record in %s has the id of a %s. Add them first.", source, chosen)
    for path, content in copies.items():
        if path != target:
            path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, content)
    return copier.found, copier.unread


def _inside(name: PurePosixPath) -> Path:
    """A path that cannot lead out of a folder, as one in an archive might."""
    return Path(*(part for part in name.parts if part not in ("/", "//", "..")))


def _is_copy(stripped: Callable[[File], bytes | None], original: File, path: Path) -> bool:
    try:
        return stripped(replace(original, opener=lambda: path.open("rb"))) == stripped(original)
    except InputError:
        return False


def _finder(
    contents: Contents, entries: list[CatalogueEntry]
) -> Callable[[Document], CatalogueEntry | None]:
    """Gives the entry of a record's work: in its language, or else in the only one there is."""
    by_key = {entry.document.key: entry for entry in entries}
    by_origin = {entry.document.origin: entry for entry in entries}

    def find(document: Document) -> CatalogueEntry | None:
        if document.origin:  # Its id is only a file's name, which others may have.
            # One that was moved, or dropped on the desk, is known by its text.
            key = key_of_text(contents, document.key, tidied(document).fingerprint, is_file=True)
            return by_origin.get(document.origin) or (by_key.get(key) if key else None)
        work = document_id(document.id)
        versions = contents.versions.get(work, {})
        own = document.language and language_code(document.language)
        languages = [own] if own in versions else versions
        return next((by_key[work, x] for x in languages if (work, x) in by_key), None)

    return find
