"""File locks. The system releases them when a process dies."""

from pathlib import Path
from typing import IO

import portalocker


def try_lock(path: Path, mode: str, shared: bool = False) -> IO[bytes] | None:
    """The open, locked file; None if it is missing or someone else holds it."""
    try:
        file = path.open(mode)
    except FileNotFoundError:
        return None
    kind = portalocker.LockFlags.SHARED if shared else portalocker.LockFlags.EXCLUSIVE
    try:
        portalocker.lock(file, kind | portalocker.LockFlags.NON_BLOCKING)
    except portalocker.LockException:
        file.close()
        return None
    return file
