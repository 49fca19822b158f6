"""Downloading a large file, and resuming after a failure."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import portalocker

from eurovoc_kg import progress
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.net.addresses import without_credentials
from eurovoc_kg.net.client import Client, Reply
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.net.retry import with_retries

logger = logging.getLogger(__name__)

Check = Callable[[Path], str | None]
"""Returns what is wrong with a file, if anything."""


class _Version(NamedTuple):
    """Identifies the remote file that a partial download came from."""

    address: str = ""
    validator: str = ""
    length: int | None = None


def download(addresses: Sequence[str], target: Path, check: Check) -> None:
    """Download `target` from the first address that works. It appears once it passes `check`."""
    with _locked(target.with_name(f"{target.name}.lock")):
        if target.exists():  # Another process was faster.
            return
        client, part, faults = Client(), _PartialFile(target, check), list[str]()
        for address in addresses:
            if faults:
                logger.info("Could not download %s. Trying another address.", faults[-1])
            try:
                with_retries(partial(part.complete, client, address), done=part.size)
            except (Unavailable, Refused) as error:
                faults.append(f"{without_credentials(address)}: {error}")
            else:
                return
        raise EurovocKgError(
            f"Could not download {'; nor '.join(faults)}. Try again, or fetch the file another "
            "way and give its path instead of the name."
        )


class _PartialFile:
    """The bytes downloaded so far. They are kept beside the target for the next attempt."""

    def __init__(self, target: Path, check: Check) -> None:
        self._target = target
        self._check = check
        self._file = target.with_name(f"{target.name}.part")
        self._note = target.with_name(f"{target.name}.part.json")

    def size(self) -> int:
        return self._file.stat().st_size if self._file.exists() else 0

    def complete(self, client: Client, address: str) -> None:
        """Ask for the rest, check the whole, and move it to the target."""
        version, shown = self._version(), without_credentials(address)
        headers = {"Accept-Encoding": "identity"}
        # Another server has other validators, so there only the length and the check are used.
        validator = version.validator if version.address == shown else ""
        if version.address and self.size():
            headers["Range"] = f"bytes={self.size()}-"
            headers |= {"If-Range": validator} if validator else {}
        with client.stream(address, headers) as (reply, chunks):
            is_resumed = "Range" in headers and reply.status in (206, 416)
            if not is_resumed:
                version = self._start(reply.checked(), shown)
            elif reply.status == 206 and not self._continues(reply, validator, version.length):
                self._discard()
                raise Unavailable("the file has changed since its first part arrived")
            if reply.status != 416:  # Which says that there is no more.
                self._append(chunks, version.length)
        if problem := self._check(self._file):
            self._discard()
            # Retry if resuming may have caused the fault, or if the file may have been cut short.
            raise Unavailable(problem) if is_resumed or not version.length else Refused(problem)
        self._file.replace(self._target)
        self._discard()

    def _version(self) -> _Version:
        try:
            return _Version(*json.loads(self._note.read_bytes()))
        except (OSError, ValueError, TypeError):
            return _Version()

    def _start(self, reply: Reply, address: str) -> _Version:
        if reply.media_type == "text/html":
            raise Unavailable("it sent a web page instead of the file")
        self._discard()
        # Ranges count the bytes as they are sent, which differ from ours if they are compressed.
        if reply.headers.get("Content-Encoding", "identity") != "identity":
            return _Version()
        length = reply.headers.get("Content-Length", "")
        version = _Version(address, _validator(reply), int(length) if length.isdecimal() else None)
        self._note.write_text(json.dumps(version))
        return version

    def _continues(self, reply: Reply, validator: str, length: int | None) -> bool:
        """Whether this is the rest of the same file. Some servers ignore If-Range."""
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", reply.headers.get("Content-Range", ""))
        return (
            sent is not None
            and int(sent[1]) == self.size()
            and (not length or sent[2] in ("*", str(length)))
            and (not validator or _validator(reply) in ("", validator))
        )

    def _append(self, chunks: Iterator[bytes], length: int | None) -> None:
        task = progress.task(f"Downloading {self._target.name}", length)
        with self._file.open("ab") as file, task as advance:
            advance(file.tell())
            for chunk in chunks:
                file.write(chunk)
                file.flush()
                advance(len(chunk))
            os.fsync(file.fileno())
        if length and self.size() < length:
            raise Unavailable("its reply was cut off")

    def _discard(self) -> None:
        self._note.unlink(missing_ok=True)
        self._file.unlink(missing_ok=True)


def _validator(reply: Reply) -> str:
    """The value for an If-Range header: a strong ETag, or else the Last-Modified date."""
    tag = reply.headers.get("ETag", "")
    found = tag if tag and not tag.startswith("W/") else reply.headers.get("Last-Modified", "")
    return found if found.isascii() else ""


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Waits until no other process holds the lock, and leaves no file behind."""
    while True:
        with path.open("a") as file:
            portalocker.lock(file, portalocker.LockFlags.EXCLUSIVE)
            if not os.fstat(file.fileno()).st_nlink:  # Its holder removed it while we waited.
                continue
            try:
                yield
            finally:
                with suppress(PermissionError):  # Windows keeps an open file.
                    path.unlink(missing_ok=True)
            return
