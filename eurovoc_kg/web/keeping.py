"""Stores what a client sent: files, and texts with their subjects."""

import logging
import re
import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from starlette.datastructures import UploadFile

from eurovoc_kg.api import confirming
from eurovoc_kg.api.sheets import Uploads
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.journal import acting_as
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.web.reloader import Reloader
from eurovoc_kg.web.texts import READING


class _Warnings(logging.Handler):
    """Collects the warnings of the thread that made it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


def add_files(
    reloader: Reloader, files: Sequence[UploadFile], language: str, who: str
) -> tuple[Counter[str], list[str]]:
    """Add uploads as `add` would. Returns its counts, and what it warned of or left out."""
    logger, warnings = logging.getLogger("eurovoc_kg"), _Warnings()
    with tempfile.TemporaryDirectory() as folder:
        own_folder = re.compile(re.escape(folder) + r"[/\\]\d+[/\\]")
        paths = [_saved(file, Path(folder, str(number))) for number, file in enumerate(files)]
        logger.addHandler(warnings)
        try:
            with reloader.writing() as graph, READING, acting_as(who):
                outcome = graph.add(Uploads(paths, language or None))
        except InputError as error:
            raise InputError(own_folder.sub("", str(error))) from error
        finally:
            logger.removeHandler(warnings)
    problems = [*warnings.messages, *(f"Left out {x}." for x in outcome.left_out)]
    return outcome.documents, [own_folder.sub("", problem) for problem in problems]


def _saved(file: UploadFile, folder: Path) -> Path:
    folder.mkdir()
    path = folder / PureWindowsPath(file.filename or "").name
    try:
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot take a file named {file.filename!r}. Rename it.") from error
    return path


def keep_texts(
    reloader: Reloader,
    documents: Sequence[Document],
    who: str,
    offers: Sequence[confirming.Offer] | None = None,
) -> list[Document]:
    """Store the documents and confirm their subjects. Returns them as they are stored.

    A text that is held already is only confirmed, and no other text is ever replaced.
    """
    graph = reloader.reload()
    lists = [
        [confirming.descriptor(graph.contents, x, document.language) for x in document.subjects]
        for document in documents
    ]
    texts = graph.contents.fingerprints
    keys, used, kept = {text: key for key, text in texts.items()}, {id for id, _ in texts}, []
    for document in documents:
        text, id = document.fingerprint, document_id(document.id) if document.id else ""
        if text not in keys:
            id = id if id and id not in used else f"{id or 'text'}-{text[:8]}"
            keys[text] = id, document.language
            used.add(id)
        key = document.key if texts.get(document.key) == text else keys[text]
        kept.append(replace(document, id=key[0], language=key[1], subjects=()))
    if offers is None:
        offers = confirming.offers(graph.indexer().model, kept)
    if new := [document for document in kept if document.key not in texts]:
        with reloader.writing() as writer:
            left_out = writer.add(*new).left_out
        if left_out:
            raise InputError(f"Cannot keep {left_out[0]}.")
    stored = [document.key for document in kept]
    subjects, offered = (
        dict(zip(stored, lists, strict=True)),
        dict(zip(stored, offers, strict=True)),
    )
    confirming.record(reloader.snapshot.contents, subjects, who, offered)
    return kept
