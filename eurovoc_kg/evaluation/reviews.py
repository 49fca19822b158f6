"""Manual evaluation after Steinberger et al. (2003): reviews, and the figures that they give."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import combinations
from time import time_ns
from typing import NamedTuple

from eurovoc_kg.evaluation.metrics import f1

RANKS = (1, 3, 5, 8, 10)
PARTS = ("verdict", "comment")


class Verdict(StrEnum):
    GOOD = "good"
    BROADER = "broader"
    """Too general: a narrower term would be right."""
    NARROWER = "narrower"
    """Too specific: a broader term would be right."""
    RELATED = "related"
    """Wrong, though near in meaning."""
    UNSURE = "unsure"
    BAD = "bad"


_GOOD = frozenset({Verdict.GOOD})
_NEAR = _GOOD | {Verdict.BROADER, Verdict.NARROWER}
_VOTES = {Verdict.GOOD: 1, Verdict.RELATED: -1, Verdict.BAD: -1}


class Judgement(NamedTuple):
    verdict: Verdict | None
    """None where there is only a comment so far."""
    comment: str
    time: str


class ReviewEdit(NamedTuple):
    """A new verdict or comment for one descriptor."""

    concept: str
    part: str
    """`verdict` or `comment`."""
    value: str
    at: int
    """When it was made, in milliseconds. The latest edit counts, in whatever order they arrive."""


def reviewer_key(name: str) -> str:
    """The name in a normal form, so that "Eva" and "eva" are one reviewer."""
    return unicodedata.normalize("NFKC", name).casefold()


@dataclass
class Review:
    """One person's verdicts on one document. Concepts are IRIs."""

    id: str
    language: str
    who: str
    suggested: list[str]
    """The suggestions as they were when the review began, the best first."""
    assigned: list[str]
    blind: bool
    """Whether every verdict was given before the reviewer saw a rank."""
    judgements: dict[str, Judgement] = field(default_factory=dict)
    text: str = ""
    """The fingerprint of the text."""
    saw_ranks: bool = False
    changes: dict[tuple[str, str], ReviewEdit] = field(default_factory=dict, repr=False)
    """The latest edit, by concept and part."""

    @property
    def concepts(self) -> list[str]:
        """The suggested, then the assigned, then those that the reviewer added."""
        return list(dict.fromkeys([*self.suggested, *self.assigned, *self.judgements]))

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {iri: x.verdict for iri, x in self.judgements.items() if x.verdict}

    @property
    def is_complete(self) -> bool:
        verdicts = self.verdicts
        return bool(verdicts) and verdicts.keys() >= {*self.suggested, *self.assigned}

    def is_by(self, name: str) -> bool:
        return reviewer_key(self.who) == reviewer_key(name)

    def value(self, concept: str, part: str) -> str:
        """A descriptor's verdict or comment; empty if it has none."""
        return getattr(self.judgements.get(concept), part, None) or ""

    def changed_at(self, concept: str, part: str) -> int:
        return self.changes[concept, part].at if (concept, part) in self.changes else 0

    def next_moment(self) -> int:
        """The time for a new edit, in milliseconds: now, but later than every edit so far."""
        return max([time_ns() // 10**6, *(x.at + 1 for x in self.changes.values())])

    def apply(self, change: ReviewEdit, time: str) -> None:
        """Apply an edit, unless a later one has been applied already."""
        concept, part, value, at = change
        if at >= self.changed_at(concept, part):
            self.changes[concept, part] = change
            verdict, comment = (value if x == part else self.value(concept, x) for x in PARTS)
            judgement = Judgement(Verdict(verdict) if verdict else None, comment, time)
            self.judgements[concept] = judgement
            if not (verdict or comment):  # So a descriptor that was added leaves the sheet.
                del self.judgements[concept]

    def rank(self, concept: str) -> int | None:
        return self.suggested.index(concept) + 1 if concept in self.suggested else None


class Precision(NamedTuple):
    rank: int
    precision: float
    recall: float
    f1: float
    near_precision: float
    """This and the next two also count a broader or narrower term as right."""
    near_recall: float
    near_f1: float


class Agreement(NamedTuple):
    first: str
    second: str
    verdicts: int
    """How many descriptors both judged for the same work."""
    same: float
    kappa: float | None
    """Cohen's. It has no value if both only ever gave one and the same verdict."""


@dataclass(frozen=True)
class ReviewScores:
    reviews: int
    """The number of complete reviews, at most one for each reviewer and work. Only they count
    for `precision` and the assigned descriptors."""
    precision: list[Precision]
    assigned_good: float | None
    """The share of people's own descriptors that were judged good, for comparison."""
    assigned_near: float | None
    agreement: list[Agreement]

    @classmethod
    def of(cls, reviews: Sequence[Review]) -> "ReviewScores":
        in_order = sorted((x for x in reviews if x.is_complete), key=_last_judged)
        latest = {(reviewer_key(review.who), review.id): review for review in in_order}
        complete = [(review, review.verdicts) for review in latest.values()]
        everything = [verdict for _, verdicts in complete for verdict in verdicts.values()]
        assigned = [verdicts[iri] for review, verdicts in complete for iri in review.assigned]

        def at(rank: int) -> Precision:
            top = [given[iri] for review, given in complete for iri in review.suggested[:rank]]
            exact, near = (_scores(top, everything, right) for right in (_GOOD, _NEAR))
            return Precision(rank, *exact, *near)

        return cls(
            len(complete),
            [at(rank) for rank in RANKS if complete],
            _count(assigned, _GOOD) / len(assigned) if assigned else None,
            _count(assigned, _NEAR) / len(assigned) if assigned else None,
            list(_agreement(reviews)),
        )


def votes(reviews: Iterable[Review]) -> Counter[tuple[str, str]]:
    """By work and concept: how many more reviewers called it good than called it wrong."""
    balance: Counter[tuple[str, str]] = Counter()
    for verdicts in _by_reviewer(reviews).values():
        balance.update({key: _VOTES.get(verdict, 0) for key, verdict in verdicts.items()})
    return balance


def _last_judged(review: Review) -> tuple[int, str]:
    return max((review.changed_at(iri, "verdict"), x.time) for iri, x in review.judgements.items())


def _count(verdicts: Iterable[Verdict], right: frozenset[Verdict]) -> int:
    return sum(verdict in right for verdict in verdicts)


def _scores(
    top: list[Verdict], everything: list[Verdict], right: frozenset[Verdict]
) -> tuple[float, float, float]:
    hits, wanted = _count(top, right), _count(everything, right)
    if not hits:
        return 0.0, 0.0, 0.0
    precision, recall = hits / len(top), hits / wanted
    return precision, recall, f1(precision, recall)


def _by_reviewer(reviews: Iterable[Review]) -> dict[str, dict[tuple[str, str], Verdict]]:
    """Each reviewer's verdicts by work and concept. Of two for one work, the later counts."""
    given = [(review, *item) for review in reviews for item in review.judgements.items()]
    found: dict[str, dict[tuple[str, str], Verdict]] = {}
    names: dict[str, str] = {}
    given.sort(key=lambda x: (x[0].changed_at(x[1], "verdict"), x[2].time))
    for review, concept, judgement in given:
        if judgement.verdict:
            who = names.setdefault(reviewer_key(review.who), review.who)
            found.setdefault(who, {})[review.id, concept] = judgement.verdict
    return found


def _agreement(reviews: Iterable[Review]) -> Iterator[Agreement]:
    for (first, ours), (second, theirs) in combinations(sorted(_by_reviewer(reviews).items()), 2):
        if shared := ours.keys() & theirs.keys():
            same = sum(ours[key] == theirs[key] for key in shared) / len(shared)
            left, right = (Counter(map(own.get, shared)) for own in (ours, theirs))
            chance = sum(left[verdict] * right[verdict] for verdict in left) / len(shared) ** 2
            kappa = (same - chance) / (1 - chance) if chance < 1 else None
            yield Agreement(first, second, len(shared), same, kappa)
