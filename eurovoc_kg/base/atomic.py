"""Writing files atomically, and checks against overwriting a file of another format."""

import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from eurovoc_kg.base.errors import EurovocKgError, InputError

_OUR_TITLES = re.compile(b"<title>(Thesaurus \\w+|Document map|Places mentioned)</title>")


def check_ending(target: Path, *endings: str) -> None:
    """Refuse a target whose name has none of these endings, or whose folder does not exist."""
    if not target.name.lower().endswith(endings):
        raise InputError(f"Cannot write {target}: the name must end in {' or '.join(endings)}.")
    _check_folder(target)


def check_content(target: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse to replace a file that is not `kind`. For endings that many formats share."""
    if target.is_file() and target.stat().st_size and not is_of_kind(target):
        raise InputError(f"{target} exists and is not {kind}. Choose another name.")


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """Yields a temporary file that replaces `target` once it is completely on disk."""
    _check_folder(target)
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        file = partial.open("wb")
    except OSError as error:
        raise EurovocKgError(f"Cannot write in {target.parent}: {error.strerror}.") from error
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_file(target: Path, content: bytes) -> None:
    with replacing(target) as file:
        file.write(content)


def write_page(file: str | Path, render: Callable[[], str]) -> None:
    """Write an HTML file. Its name is checked before the page is rendered."""
    check_ending(target := Path(file).expanduser(), ".html", ".htm")
    check_content(target, "one of our pages", lambda x: bool(_OUR_TITLES.search(x.read_bytes())))
    write_file(target, render().encode())


def _check_folder(target: Path) -> None:
    if not target.parent.is_dir() or target.is_dir():
        raise InputError(f"Cannot write {target}: name a file in a folder that exists.")
