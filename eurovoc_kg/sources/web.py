"""Replies from the web as files for the readers."""

from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import httpx
import webencodings

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.net.addresses import without_credentials
from eurovoc_kg.net.client import Client, Reply
from eurovoc_kg.net.retry import with_retries
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.formats import with_suffix

_SUFFIXES = {
    "application/xhtml+xml": ".html",
    "application/ld+json": ".jsonld",
    "application/rdf+xml": ".rdf",
    "text/turtle": ".ttl",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/tab-separated-values": ".tsv",
}
_NAMED_FORMATS = (".csv", ".tsv", ".xlsx", ".docx", ".ttl")


def fetched_file(address: str, suffix: str | None) -> File | LeftOut:
    """The page or file at an address that the user gave. A busy server is asked again."""
    shown, client = without_credentials(address), Client()
    try:
        reply = with_retries(lambda: client.get(address).checked())
    except EurovocKgError as error:
        return LeftOut(shown, str(error))
    name = PurePosixPath(unquote(urlsplit(address).path)).name
    return replace(as_file(reply, name, suffix), location=shown)


def as_file(reply: Reply, name: str = "", suffix: str | None = None) -> File:
    described = httpx.Response(200, headers={"Content-Type": reply.content_type})
    charset = described.charset_encoding
    charset = charset if charset and webencodings.lookup(charset) else None
    path = PurePosixPath(name.removesuffix(".gz").strip(".") or "page")
    file = File(PurePosixPath(path.stem), reply.address, partial(BytesIO, reply.content), charset)
    if reply.content.startswith(b"%PDF-"):
        return with_suffix(file)
    by_name = path.suffix.lower() if path.suffix.lower() in _NAMED_FORMATS else None
    return with_suffix(file, suffix or _SUFFIXES.get(reply.media_type) or by_name)
