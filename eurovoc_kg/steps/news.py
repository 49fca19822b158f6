"""The `news` layer: the feeds that people follow, the pages seen, and those that matched."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from eurovoc_kg.graph.manifest import Recipe, digest_of
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.terms import describe, short_hash
from eurovoc_kg.steps.step import Step

_LAYER = "news"
NEWS = Step(_LAYER, None, command="monitor")


@dataclass
class Feed:
    """A feed, a list of addresses on the web, or a single page, and what is looked for in it."""

    address: str
    about: list[str] = field(default_factory=list)
    """IRIs of concepts."""
    words: list[str] = field(default_factory=list)
    min_score: float = 0.0
    validators: dict[str, str] = field(default_factory=dict)
    """Headers that ask the server to send it only if it has changed."""
    is_feed: bool = False
    """Whether it has ever announced pages, rather than being one."""

    def sighting(self, page: str) -> str:
        """A hash of the page and this feed's subject. Under another subject, the page is new."""
        return digest_of([page, self.about, self.words, self.min_score])


class Match(NamedTuple):
    id: str
    score: float
    terms: list[str]


class Watchlist:
    """The layer's content. Only matches become triples: an address may hold a password."""

    def __init__(self, state: State) -> None:
        layer = state.layers.get(_LAYER)
        feeds, seen, matches = (
            state.objects.records(layer.files[name]) if layer else ()
            for name in ("feeds", "seen", "matches")
        )
        self.feeds = {record["address"]: Feed(**record) for record in feeds}
        self.scored_with = layer.recipe.inputs if layer else {}
        """The thesaurus and model that the matches were scored by, if any."""
        self.seen: set[str] = set(seen)
        self.matches = {record[0]: Match(*record) for record in matches}

    def put(self, draft: Draft) -> None:
        held = draft.layers.get(_LAYER)
        files = {
            "feeds": draft.objects.put_records(map(asdict, self.feeds.values())),
            "seen": draft.objects.put_records(sorted(self.seen)),
            "matches": draft.objects.put_records(self.matches.values()),
        }
        if held and held.files == files and held.recipe.inputs == self.scored_with:
            return
        triples = (
            triple
            for match in self.matches.values()
            for triple in describe(
                draft.mint("news", short_hash(match.id)),
                EKG.NewsMatch,
                (EKG.page, match.id),
                (EKG.score, float(match.score)),
                *((EKG.matchedTerm, term) for term in match.terms),
            )
        )
        draft.put(
            _LAYER, Recipe(1, inputs=self.scored_with), [draft.objects.put_triples(triples)], files
        )


def forget_matches(draft: Draft, ids: set[str]) -> None:
    """Drop these pages' matches. They stay seen, so the next run does not fetch them again."""
    watchlist = Watchlist(draft)
    if ids & watchlist.matches.keys():
        watchlist.matches = {i: m for i, m in watchlist.matches.items() if i not in ids}
        watchlist.put(draft)
