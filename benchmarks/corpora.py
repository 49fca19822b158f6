"""Choosing documents for a benchmark, and writing them in our own format."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eurovoc_kg import Document

_FIELDS = ("id", "language", "title", "date", "text", "subjects")


def write_documents(file: Path, documents: Iterable["Document"]) -> None:
    with file.open("w", encoding="utf-8") as lines:
        for document in documents:
            print(json.dumps({name: getattr(document, name) for name in _FIELDS}), file=lines)


def average_acts(acts: Sequence["Document"], count: int) -> list["Document"]:
    """Those that are nearest to the mean length."""
    mean = fmean(len(act.full_text) for act in acts)
    return sorted(acts, key=lambda act: abs(len(act.full_text) - mean))[:count]
