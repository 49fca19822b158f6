"""An act's text from Cellar's REST interface, in the best format that it has."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote

from eurovoc_kg.base.document import Document
from eurovoc_kg.net.addresses import joined
from eurovoc_kg.net.client import Reply
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.net.retry import with_retries
from eurovoc_kg.sources.cellar import at_service, service
from eurovoc_kg.sources.cellar.catalogue import Catalogue
from eurovoc_kg.sources.files import LeftOut, unwrapped
from eurovoc_kg.sources.formats import kind_of, read_files
from eurovoc_kg.sources.identifiers import three_letters
from eurovoc_kg.sources.readers.markup import elements, first, parse_html
from eurovoc_kg.sources.reading import Options
from eurovoc_kg.sources.web import as_file

_NEGOTIATED = (
    "application/xhtml+xml, text/html;q=0.9",
    "application/zip;mtype=fmx4",
    "application/xml;type=fmx4",
    "application/pdf;type=pdfa2a",
    "application/pdf;type=pdfa1a",
)
_LISTED = ("xhtml", "html", "fmx4", "pdf")
_TEXT_KINDS = ("html", "xml", "pdf")  # Cellar sends pictures and style sheets too.
_OPTIONS = Options(whole_pages=True)
_NOT_CONTENT = re.compile(
    rb"^\s*Virtuoso \w+ Error|awswaf|gokuProps"
    rb"|<(?:title|h1)>[^<]{0,60}(?:under maintenance|maintenance\s*<|unavailable)",
    re.IGNORECASE,
)


class UnknownAct(Refused):
    """Cellar has no act with this CELEX number."""


class NoText(Refused):
    """Cellar has the act, but no text of it in the language."""


class TextFetcher:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def document(self, celex: str, language: str) -> Document:
        faults: list[LeftOut] = []
        for replies in self._formats(celex, language):
            found = list(_read(replies))
            faults += [item for item in found if isinstance(item, LeftOut)]
            parts = [item for item in found if isinstance(item, Document)]
            # If one file is unreadable, the text would lack an annex, so try another format.
            if len(parts) == len(found) and any(part.text for part in parts):
                return replace(parts[0], text="\n".join(part.text for part in parts))
        if faults:
            raise Refused(f"its text could not be read: {faults[0].reason}")
        raise NoText(f"Cellar has no text of it in {language}")

    def _formats(self, celex: str, language: str) -> Iterator[list[Reply]]:
        """The files of each format in turn."""
        address = f"{service()}/resource/celex/{quote(celex, safe='')}"
        for accept in _NEGOTIATED:
            reply = self._get(address, accept, language)
            if reply.status == 404 and reply.content.lstrip().startswith(b"Resource [system"):
                raise UnknownAct("Cellar knows no act of this number")
            if reply.status == 300:
                yield self._all(_listed_items(reply), language)
            elif reply.status not in (404, 406):
                yield [reply.checked()]
        # A file's own address sometimes works where negotiation fails.
        items = self._catalogue.items(celex, language)
        for name in (name for kind in _LISTED for name in items if name.startswith(kind)):
            yield self._all(items[name], language)

    def _all(self, addresses: list[str], language: str) -> list[Reply]:
        """Every file, or none if one is missing."""
        replies = [self._get(address, "*/*", language) for address in addresses]
        is_missing = any(reply.status in (404, 406) for reply in replies)
        return [] if is_missing else [reply.checked() for reply in replies]

    def _get(self, address: str, accept: str, language: str) -> Reply:
        headers = {"Accept": accept, "Accept-Language": three_letters(language)}

        def ask() -> Reply:
            reply = self._catalogue.client.get(address, headers, before=at_service)
            if reply.status in (300, 404, 406):
                return reply
            if reply.status == 400:
                raise Refused(f"Cellar refused: {reply.content[:300].decode(errors='replace')}")
            if not reply.checked().content.strip() or _NOT_CONTENT.search(reply.content[:5000]):
                raise Unavailable("Cellar sent an error page instead of the text")
            return reply

        return with_retries(ask, known_host=True)


def _listed_items(reply: Reply) -> list[str]:
    listing = parse_html(reply.content.decode(errors="replace") + "<p>")
    items = elements(listing, "//li[@title = 'item'][.//a/@href]")
    items.sort(key=lambda item: first(item, ".//li[@title = 'stream_order']").zfill(6))
    return [joined(reply.address, first(item, ".//a/@href")) for item in items]


def _read(replies: list[Reply]) -> Iterator[Document | LeftOut]:
    found = (file for reply in replies for file in unwrapped(as_file(reply)))
    texts = (x for x in found if isinstance(x, LeftOut) or kind_of(x, _OPTIONS) in _TEXT_KINDS)
    return (x if isinstance(x, LeftOut) else x[1] for x in read_files(texts, _OPTIONS))
