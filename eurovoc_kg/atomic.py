"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from eurovoc_kg.errors import InputError


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """Write beside `target`, and take its place only once everything is on disk."""
    if not target.parent.is_dir() or target.is_dir():
        raise InputError(f"Cannot write {target}: name a file in a folder that exists.")
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
