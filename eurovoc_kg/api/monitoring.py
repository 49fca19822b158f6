"""Following news feeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eurovoc_kg.api.indexing import indexer_of
from eurovoc_kg.api.session import Outcome, Session
from eurovoc_kg.base.errors import InputError, check_limit
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.importing.documents import add_documents
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.lists import listed, several
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.steps.news import Feed, Watchlist


class Article(NamedTuple):
    score: float
    date: str
    language: str
    title: str
    terms: list[str]
    id: str
    """Its address."""


@dataclass
class News(Outcome):
    articles: list[Article] = field(default_factory=list)
    """The new pages that matched, the most relevant first."""
    pages_read: int = 0


def follow(
    session: Session,
    addresses: Iterable[str | Path],
    about: Sequence[str],
    words: Sequence[str],
    min_score: float,
) -> Outcome:
    found = _addresses(addresses)
    terms = sorted({" ".join(word.split()) for word in several(words)})
    if not all(any(map(str.isalnum, term)) for term in terms):
        raise InputError("A word to look for needs a letter or a digit.")
    if not 0 <= min_score < 1:
        raise InputError("The least score must be 0 or more, and below 1.")
    with session.writing(creating=True) as (draft, outcome, _):
        contents, watchlist = Contents(draft), Watchlist(draft)
        # Whoever follows "fisheries" also means the field "5641 fisheries".
        concepts = {c for x in several(about) for c in contents.lookup.with_fields(x)}
        iris = sorted(contents.thesaurus.iris[concept] for concept in concepts)
        for address in found:
            held = watchlist.feeds.get(address)
            feed = Feed(address, iris, terms, float(min_score))
            if not held or held.sighting("") != feed.sighting(""):
                watchlist.feeds[address] = feed
        watchlist.put(draft)
    return outcome


def unfollow(session: Session, addresses: Iterable[str | Path]) -> Outcome:
    found = _addresses(addresses)
    with session.writing() as (draft, outcome, _):
        watchlist = Watchlist(draft)
        if unknown := [address for address in found if address not in watchlist.feeds]:
            raise InputError(f"The workspace does not follow {first_few(unknown)}.")
        for address in found:
            del watchlist.feeds[address]
        watchlist.put(draft)
    return outcome


def monitor(session: Session, limit: int) -> News:
    from eurovoc_kg.importing.news import Round

    check_limit(limit)
    with session.writing() as (draft, outcome, _):
        contents, watchlist = Contents(draft), Watchlist(draft)
        _check_subjects(contents, watchlist)
        visit = Round(contents, watchlist, limit, lambda: indexer_of(contents))
        visit.run()
        watchlist.put(draft)
        # A page that is held may have been given subjects since; it stays as it is.
        if new := [x for x in visit.kept.values() if x.id not in contents.versions]:
            outcome.documents = add_documents(draft, Corpus(new))
    articles = [
        Article(match.score, d.date, d.language, d.title, match.terms, d.id)
        for d in visit.kept.values()
        for match in [watchlist.matches[d.id]]
    ]
    articles.sort(key=lambda article: (-article.score, article.id))
    return News(outcome.layers, outcome.documents, visit.left_out, articles, visit.pages_read)


def _addresses(arguments: Iterable[str | Path]) -> list[str]:
    found: dict[str, None] = {}
    for location, address in listed(map(str, arguments), is_address):
        if not is_address(address) or not address.partition("://")[2]:
            raise InputError(f"{location}{address[:100]!r} is not an http or https address.")
        found[address] = None
    return list(found)


def _check_subjects(contents: Contents, watchlist: Watchlist) -> None:
    if not watchlist.feeds:
        raise InputError("The workspace follows no feed. Run `eurovoc-kg follow ADDRESS` first.")
    wanted = {iri for feed in watchlist.feeds.values() for iri in feed.about}
    if gone := sorted(iri for iri in wanted if iri not in contents.thesaurus.numbers):
        raise InputError(
            f"The thesaurus no longer has {first_few(gone)}. "
            "Run `eurovoc-kg follow` again with another --about."
        )
