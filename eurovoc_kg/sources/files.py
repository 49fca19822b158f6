"""The files behind a path: itself, or what a folder or an archive holds.

Archives are streamed and never unpacked, so the paths inside them are only names.
"""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from eurovoc_kg.base.decoding import read_text
from eurovoc_kg.base.errors import InputError

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_MAX_NESTING = 4  # An archive can be made to contain itself.
_SMALL_FILE = 16_000_000
_DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class File:
    name: PurePosixPath
    """Its path below the given folder or archive, without any compression suffix."""
    location: str
    """The path or address to show in messages."""
    opener: Callable[[], IO[bytes]]
    charset: str | None = None
    """What a web server said of its encoding."""
    resolved: str = ""
    """Its absolute path, in a copy that may be read on another machine."""

    @property
    def real_location(self) -> str:
        return self.resolved or os.path.realpath(self.location)

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as file:
                yield file
        except _DAMAGE as error:
            raise InputError(f"it is truncated or damaged ({error})") from error
        except (OSError, UnicodeError, NotImplementedError) as error:
            raise InputError(f"it cannot be read ({error})") from error

    def read(self, size: int) -> bytes:
        """At most the first `size` bytes; all of them for -1."""
        with self.open() as stream:
            return stream.read(size)

    def head(self) -> bytes:
        """The first bytes, which are enough to recognise a format."""
        return self.read(1 << 16)

    def text(self, encoding: str = "utf-8") -> str:
        with self.open() as stream:
            return read_text(stream, encoding)

    def portable(self) -> "tuple[File, int] | None":
        """A copy in memory for a worker, and its size; None if it is large or cannot be read."""
        try:
            content = self.read(_SMALL_FILE + 1)
        except InputError:
            return None
        copy = replace(self, opener=partial(io.BytesIO, content), resolved=self.real_location)
        return (copy, len(content)) if len(content) <= _SMALL_FILE else None


@dataclass(frozen=True)
class LeftOut:
    """A file or record that could not be used."""

    location: str
    reason: str

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}"


def existing(path: str | Path) -> Path:
    found = Path(path).expanduser()
    if not str(path) or not found.exists():
        raise InputError(f"There is no file or folder {str(path)!r}.")
    return found


def files_in(path: Path) -> Iterator[File | LeftOut]:
    """Every file, in a fixed order. One must be read before the next is asked for."""
    base = path if path.is_dir() else path.parent
    for entry in _below(path) if path.is_dir() else [path]:
        name = PurePosixPath(entry.relative_to(base).as_posix())
        yield from unwrapped(File(name, str(entry), partial(_open_binary, entry)))


def readable_files_in(path: Path) -> Iterator[File]:
    """Like `files_in`, but raises InputError for a file that would be left out."""
    for file in files_in(path):
        if isinstance(file, LeftOut):
            raise InputError(f"Cannot load {file}.")
        yield file


def _below(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if _is_system_file(PurePosixPath(entry.name)):
            continue
        if not entry.is_dir():
            # Reading a pipe would block. A broken link is passed on, so that it is reported.
            yield from [entry] if entry.is_file() or not entry.exists() else []
        # Workspaces are skipped, and so are linked folders, which may contain themselves.
        elif not (entry / "writer.lock").exists() and not entry.is_symlink():
            yield from _below(entry)


class Spool:
    """A stream that comes only once, such as standard input, kept so that it can be reread."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="eurovoc-kg-")
        self._path = Path(self._folder.name, "stream")
        with self._path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)

    def open(self) -> IO[bytes]:
        return self._path.open("rb")


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def unwrapped(file: File, depth: int = 0) -> Iterator[File | LeftOut]:
    """The file itself, or what it holds if it is packed."""
    if file.suffix not in (*DECOMPRESSORS, ".zip", ".tar", ".tgz"):
        yield file
        return
    if depth == _MAX_NESTING:
        yield LeftOut(file.location, f"it is packed more than {_MAX_NESTING} times over")
        return
    try:
        with file.open() as packed:
            for inner in _contents(file, packed):
                yield from unwrapped(inner, depth + 1)
    except InputError as error:
        yield LeftOut(file.location, str(error))


def _contents(file: File, packed: IO[bytes]) -> Iterator[File]:
    if file.suffix in DECOMPRESSORS:

        def opener() -> Any:
            packed.seek(0)
            return DECOMPRESSORS[file.suffix](packed)

        yield replace(file, name=file.name.with_suffix(""), opener=opener)
        return
    for name, open_member in (_zip_members if file.suffix == ".zip" else _tar_members)(packed):
        if not _is_system_file(PurePosixPath(name)):
            yield File(PurePosixPath(name), f"{file.location}/{name}", open_member)


def _zip_members(packed: IO[bytes]) -> Iterator[tuple[str, Callable[[], Any]]]:
    with zipfile.ZipFile(packed) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.flag_bits & 1:
                raise InputError("it is protected by a password")
            if not member.is_dir():
                yield member.filename, partial(archive.open, member)


def _tar_members(packed: IO[bytes]) -> Iterator[tuple[str, Callable[[], Any]]]:
    with tarfile.open(fileobj=packed, mode="r:*") as archive:
        for member in archive:
            opener = partial(archive.extractfile, member)
            if member.isfile():
                yield member.name, _read_once(opener) if member.size <= _SMALL_FILE else opener


def _read_once(opener: Callable[[], Any]) -> Callable[[], IO[bytes]]:
    """An opener that caches the content, since seeking back in a compressed archive is slow."""
    content = cache(lambda: opener().read())

    def reopen() -> IO[bytes]:
        try:
            return io.BytesIO(content())
        except _DAMAGE:
            return opener()  # As a stream, it gives the records before the damage.

    return reopen


def _is_system_file(name: PurePosixPath) -> bool:
    """Whether it is a hidden or temporary file of an operating system or an editor."""
    return any(
        (part.startswith((".", "~$")) and part != "..")
        or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in name.parts
    )
