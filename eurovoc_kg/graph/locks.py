"""File locks. The system releases them when a process dies."""

import errno
import time
from pathlib import Path
from typing import IO

import portalocker

from eurovoc_kg.base.errors import BusyError, ReadOnlyError

READ_ONLY = "The workspace's folder is read-only, so nothing can be saved in it."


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


def wait_for_lock(path: Path, seconds: float, busy: str) -> IO[bytes]:
    """The open, locked file. After `seconds`, raises a BusyError with the message `busy`."""
    deadline = time.monotonic() + seconds
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        while not (lock := try_lock(path, "ab")):
            if time.monotonic() > deadline:
                raise BusyError(busy)
            time.sleep(0.02)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise ReadOnlyError(READ_ONLY) from error
        raise
    return lock
