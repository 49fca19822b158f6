"""Keeps the tables that this package makes from word lists, which would slow every start."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eurovoc_kg.text.label_tables import label_tables


def profile_tables(
    name: str, sources: Sequence[str], make: Callable[[], Mapping[str, Any]]
) -> Mapping[str, Any]:
    """As `label_tables`, but `make` may also depend on this package and on its libraries' lists."""
    return label_tables(f"{name} {_software()}", sources, make)


@cache
def _software() -> str:
    files = sorted(Path(__file__).parent.glob("*.py"))
    code = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    return f"{code} {list(map(version, ('babel', 'spacy', 'wordfreq')))}"
