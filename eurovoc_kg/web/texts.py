"""A document from what a client sent: a text, or a file."""

import tempfile
import threading
from itertools import islice
from pathlib import Path, PurePath

from fastapi import HTTPException

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.web.options import LONGEST_TEXT

SUFFIXES = (".txt", ".md", ".pdf", ".docx", ".html", ".htm", ".xhtml", ".xml", ".akn", ".json")
# PDFium must not be used by two threads at once.
READING = threading.Lock()


def from_text(text: str, language: str = "", title: str = "") -> Document:
    if len(title + text) > LONGEST_TEXT:
        limit = f"A text may have {LONGEST_TEXT:,} characters at most."
        raise HTTPException(413, f"{limit} Add a longer one as a file, on the desk.")
    document = Document("text", text, title=title)
    return next(iter(Corpus([document], language or None, allow_empty=True)))


def from_file(name: str, content: bytes, language: str = "") -> Document:
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Cannot read {name}. Give one of: {' '.join(SUFFIXES)}.")
    with READING, tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"upload{suffix}"
        file.write_bytes(content)
        try:
            found = list(islice(Corpus([file], language or None), 2))
        except InputError as error:
            raise InputError(str(error).replace(str(file), name)) from error
    if len(found) > 1:
        raise InputError(f"{name} holds several documents. Give each as a file of its own.")
    return from_text(found[0].text, found[0].language, found[0].title)
