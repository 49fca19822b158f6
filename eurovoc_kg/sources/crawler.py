"""Feeds and pages, fetched as robots.txt allows."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

import feedparser
from protego import Protego

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.net.addresses import joined, without_credentials
from eurovoc_kg.net.client import Client, Reply
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.formats import kind_of, read_files
from eurovoc_kg.sources.reading import Options, is_address
from eurovoc_kg.sources.tidy import tidied
from eurovoc_kg.sources.web import as_file
from eurovoc_kg.text.languages import detect_language

_ROBOT = "eurovoc-kg"
_LONGEST_DELAY = 120
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|xtor|at_(medium|campaign)|wt_mc)=")
_LOOKS_LIKE_FEED = re.compile(r"<(rss|feed|rdf:RDF)[\s>]")


class Link(NamedTuple):
    address: str
    public_only: bool = False
    title: str = ""
    date: str = ""


def page_id(address: str) -> str:
    """The address without credentials, fragment and tracking parameters."""
    path, _, query = without_credentials(address).partition("#")[0].partition("?")
    kept = "&".join(part for part in query.split("&") if part and not _TRACKING.match(part))
    return f"{path}?{kept}" if kept else path


def links_in(reply: Reply) -> list[Link] | None:
    """The links in a feed or in a list of addresses; None if the reply is an ordinary page."""
    opening = reply.content[:4000].replace(b"\0", b"").decode(errors="replace")
    if _LOOKS_LIKE_FEED.search(opening) and "<html" not in opening[:500].lower():
        return _entries(reply)
    lines = map(str.strip, reply.content.decode("utf-8-sig", errors="replace").splitlines())
    listed = [line for line in lines if line and not line.startswith("#")]
    if listed and is_address(listed[0]):
        return [Link(line, reply.public_only) for line in listed]
    return None


def _entries(reply: Reply) -> list[Link]:
    headers = {"content-location": reply.address, "content-type": reply.content_type}
    # A stream, because feedparser would take bytes for the name of a file to open.
    feed = feedparser.parse(io.BytesIO(reply.content), response_headers=headers)
    if feed.bozo and not feed.entries and "SAX" in type(feed.bozo_exception).__name__:
        raise Refused("it is a damaged feed")
    links = []
    for entry in feed.entries:
        day = dict(entry).get("published_parsed") or dict(entry).get("updated_parsed")
        if address := entry.get("link"):
            date = "{:04}-{:02}-{:02}".format(*day) if day else ""
            absolute = joined(reply.address, address)
            links.append(Link(absolute, reply.public_only, entry.get("title", ""), date))
    return links


def article(reply: Reply, link: Link) -> Document:
    """The page's main text as a document, with the page's address as its id."""
    file = as_file(reply)
    try:
        if kind_of(file, Options()) not in ("html", "pdf", "text", "docx"):
            raise Refused("it is neither a feed nor a page")
        page = next(read_files([file], Options()))
        if isinstance(page, LeftOut):
            raise Refused(page.reason)
        found = page[1]
        # The page's own id and subjects are ignored, so that it cannot replace a stored act.
        title, date = found.title or link.title, link.date or found.date
        document = tidied(Document(page_id(reply.address), found.text, "", title, date))
    except InputError as error:
        raise Refused(str(error)) from error
    return replace(document, language=detect_language(document.full_text))


class Crawler:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._rules: dict[str, Protego | Unavailable] = {}

    def get(self, link: Link, headers: Mapping[str, str] | None = None) -> Reply:
        reply = self._client.get(
            link.address, headers, public_only=link.public_only, before=self._allowed
        )
        try:
            return reply if reply.status == 304 and headers else reply.checked()
        except Unavailable as error:
            if reply.status == 429 or error.wait:  # Leave the site alone until the next run.
                self._rules[_site(reply.address)] = error
            raise

    def _allowed(self, address: str, public_only: bool) -> str:
        site = _site(address)
        if site not in self._rules:
            try:
                self._rules[site] = self._robots(site, public_only)
            except Unavailable as error:
                self._rules[site] = error
        rules = self._rules[site]
        if isinstance(rules, Unavailable):
            raise rules
        if not rules.can_fetch(without_credentials(address), _ROBOT):
            raise Refused("the site's robots.txt forbids it")
        return address

    def _robots(self, site: str, public_only: bool) -> Protego:
        """The site's rules. By RFC 9309, a missing file allows all, and a server error nothing."""
        reply = self._client.get(f"{site}/robots.txt", public_only=public_only)
        if reply.status == 429 or reply.status >= 500:
            raise Unavailable(f"the site's robots.txt answered {reply.status}")
        text = reply.content[:500_000].decode("utf-8-sig", errors="replace")
        rules = Protego.parse(text if reply.status == 200 else "")
        delay = rules.crawl_delay(_ROBOT) or 0.0
        if delay > _LONGEST_DELAY:
            raise Unavailable(f"the site's robots.txt asks for {delay:.0f} s between requests")
        self._client.crawl_delays[urlsplit(site).hostname or ""] = delay
        return rules


def _site(address: str) -> str:
    parts = urlsplit(without_credentials(address))
    return f"{parts.scheme}://{parts.netloc}"
