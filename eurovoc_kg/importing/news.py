"""One round of news monitoring: fetch what is new, and keep what matches."""

import logging
from collections.abc import Callable, Sequence

from eurovoc_kg import progress
from eurovoc_kg.base.document import Document
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.net.client import Client, Reply
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.profile.subject_relevance import subject_relevance
from eurovoc_kg.sources.crawler import Crawler, Link, article, links_in, page_id
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.steps.model import model_digests
from eurovoc_kg.steps.news import Feed, Match, Watchlist
from eurovoc_kg.text.relevance import Relevance, Terms

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN = 1.0
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Round:
    """Reads every feed once. It updates `watchlist`, and collects new articles in `kept`."""

    def __init__(
        self, contents: Contents, watchlist: Watchlist, limit: int, indexer: Callable[[], Indexer]
    ) -> None:
        """`indexer` is asked only once there is a page to score for a descriptor."""
        self.kept: dict[str, Document] = {}
        self.left_out: list[LeftOut] = []
        self._contents = contents
        self._watchlist = watchlist
        self._limit = limit
        self._indexer = indexer
        self._pages: dict[str, Document] = {}
        self._terms: dict[tuple[str, str], Terms] = {}

    @property
    def pages_read(self) -> int:
        return len({document.id for document in self._pages.values()})

    def run(self) -> None:
        self._score_again()
        crawler = Crawler(Client(_SECONDS_BETWEEN))
        for feed in progress.track(self._watchlist.feeds.values(), "Reading feeds"):
            try:
                self._read_feed(crawler, feed)
            except (Unavailable, Refused) as error:
                self.left_out.append(LeftOut(page_id(feed.address), str(error)))

    def _score_again(self) -> None:
        """Score the stored articles again if the thesaurus or the model has changed."""
        watchlist, feeds = self._watchlist, self._watchlist.feeds.values()
        due = model_digests(self._contents.state) if any(x.about for x in feeds) else {}
        if watchlist.scored_with != due:
            for document in self._contents.texts.with_ids(watchlist.matches.keys()):
                own = (x for x in feeds if not self._is_new(x, document.id))
                if found := [self._relevance(feed, document) for feed in own]:
                    watchlist.matches[document.id] = _match(document.id, found)
        watchlist.scored_with = due

    def _read_feed(self, crawler: Crawler, feed: Feed) -> None:
        if not self._is_new(feed, feed.address):
            return  # A single page, which has been read.
        reply = crawler.get(Link(feed.address), feed.validators)
        if reply.status == 304:
            return
        links = links_in(reply)
        if links is None:
            # A feed that has worked and now sends a page has only a temporary fault.
            if feed.is_feed:
                raise Unavailable("it sent a web page instead of the feed")
            self._keep_if_relevant(feed, feed.address, article(reply, Link(feed.address)))
            return
        feed.is_feed = True
        new = list({page_id(x.address): x for x in links if self._is_new(feed, x.address)}.values())
        settled = [self._read_page(crawler, feed, link) for link in new[: self._limit]]
        if (waiting := len(new) - self._limit) > 0:
            logger.info("%d pages of %s wait for the next run.", waiting, page_id(feed.address))
        # While pages are left to read, the feed must be fetched again even if it is unchanged.
        feed.validators = _validators(reply) if sum(settled) == len(new) else {}

    def _is_new(self, feed: Feed, address: str) -> bool:
        return feed.sighting(page_id(address)) not in self._watchlist.seen

    def _read_page(self, crawler: Crawler, feed: Feed, link: Link) -> bool:
        """False if the page is to be tried again in the next run."""
        page = page_id(link.address)
        try:
            self._keep_if_relevant(
                feed, page, self._pages.get(page) or article(crawler.get(link), link)
            )
        except (Unavailable, Refused) as error:
            self.left_out.append(LeftOut(page, str(error)))
            if isinstance(error, Unavailable):
                return False
            self._watchlist.seen.add(feed.sighting(page))
        return True

    def _keep_if_relevant(self, feed: Feed, address: str, document: Document) -> None:
        self._pages[page_id(address)] = document
        is_new = self._is_new(feed, document.id)
        self._watchlist.seen.update(map(feed.sighting, (page_id(address), document.id)))
        found = self._relevance(feed, document)
        matches = found.terms and found.score >= feed.min_score
        if not is_new or ((feed.about or feed.words) and not matches):
            return
        # It may have been kept for another feed's subject too.
        earlier = [self._watchlist.matches[document.id]] if document.id in self.kept else []
        self._watchlist.matches[document.id] = _match(document.id, [*earlier, found])
        self.kept.setdefault(document.id, document)

    def _relevance(self, feed: Feed, document: Document) -> Relevance:
        key = feed.sighting(""), document.language
        if key not in self._terms:
            self._terms[key] = Terms(feed.words, document.language)
        found = [self._terms[key].relevance(document)]
        if feed.about:
            concepts = [self._contents.thesaurus.numbers[iri] for iri in feed.about]
            found.append(subject_relevance(document, concepts, self._indexer()))
        return Relevance(*_match(document.id, found)[1:])


def _match(id: str, found: Sequence[Match | Relevance]) -> Match:
    terms = dict.fromkeys(term for each in found for term in each.terms)
    return Match(id, round(max(each.score for each in found), 4), list(terms))


def _validators(reply: Reply) -> dict[str, str]:
    given = {asked: reply.headers.get(name, "") for name, asked in _VALIDATORS.items()}
    return {asked: value for asked, value in given.items() if value and value.isascii()}
