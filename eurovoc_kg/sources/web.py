"""Replies from the web as files for the readers."""

from contextlib import AbstractContextManager
from pathlib import PurePosixPath

import httpx
import webencodings

from eurovoc_kg.net.client import Client, Reply
from eurovoc_kg.net.retry import with_retries
from eurovoc_kg.sources.files import File, in_memory
from eurovoc_kg.sources.formats import with_suffix

_SUFFIXES = {
    "application/xhtml+xml": ".html",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/tab-separated-values": ".tsv",
}
_NAMED_FORMATS = (".csv", ".tsv", ".xlsx", ".docx")


class Page(Reply):
    def as_file(self, name: str, suffix: str | None) -> File:
        return as_file(self, name, suffix)


class Web(AbstractContextManager["Web"]):
    """Fetches an address that the user gave. A busy server is asked again."""

    def __exit__(self, *details: object) -> None:
        pass

    def get(self, address: str) -> Page:
        client = Client()
        return Page(**vars(with_retries(lambda: client.get(address).checked())))


def as_file(reply: Reply, name: str = "", suffix: str | None = None) -> File:
    described = httpx.Response(200, headers={"Content-Type": reply.headers.get("Content-Type", "")})
    charset = described.charset_encoding
    charset = charset if charset and webencodings.lookup(charset) else None
    path = PurePosixPath(name.removesuffix(".gz").strip(".") or "page")
    file = in_memory(path.stem, reply.address, reply.content, charset)
    if reply.content.startswith(b"%PDF-"):
        return with_suffix(file)
    by_name = path.suffix.lower() if path.suffix.lower() in _NAMED_FORMATS else None
    return with_suffix(file, suffix or _SUFFIXES.get(reply.media_type) or by_name)
