"""Keeps the tables that are made from a thesaurus's labels, which would slow every start."""

import hashlib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eurovoc_kg.base.tables import kept_tables
from eurovoc_kg.text.word_libraries import WORD_LIBRARIES

# Fewer are quick to do again.
FEWEST_KEPT = 2000


def label_tables(
    name: str, sources: Sequence[str], make: Callable[[], Mapping[str, Any]]
) -> Mapping[str, Any]:
    """What `make` gives, which must depend only on `name`, `sources` and this package's code."""
    if len(sources) < FEWEST_KEPT:
        return make()
    return kept_tables("labels", [_software(), name, *sources], make)


@cache
def _software() -> str:
    package = Path(__file__).parents[1]
    folders = ("base", "text", "thesaurus")
    files = sorted(file for folder in folders for file in (package / folder).glob("*.py"))
    code = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    return f"{code} {list(map(version, WORD_LIBRARIES))} {unicodedata.unidata_version}"
