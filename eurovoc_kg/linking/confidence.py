"""The probability that a link is right. Each piece of evidence adds to its log-odds.

One point multiplies the odds by about 2.7. docs/benchmarks.md shows how well the sums hold.
"""

import math
from typing import NamedTuple

from eurovoc_kg.linking.candidates import Candidate
from eurovoc_kg.linking.evidence import PairEvidence
from eurovoc_kg.linking.labels import Form, LabelAgreement

LEAST_WRITTEN = 0.75
"""A computed link holds without review from this probability on."""
LEAST_QUEUED = 0.3

# That two concepts are the same.
_SAME_PRIOR = -3.5
_BY_FORM = {Form.WORDS: 1.0, Form.STEMS: 1.0, Form.STEMS_WITHOUT_QUALIFIER: 0.5}
"""For each language."""
_A_SHARED_LABEL, _A_PREFERRED_LABEL = 2.25, 1.25
_MEANING_ALONE = 2.0
"""Without a shared label: for meaning that the spelling does not explain."""
_ENGLISH = 0.5
"""For a shared English label, and again if it is the preferred one of both."""
_THREE_LANGUAGES = 1.5
_MUTUAL = 1.0
_ONE_SIDED = -2.0
"""Both vocabularies list synonyms, but only one concept has the other's preferred label.

Then it is as often a narrower or a related term."""
_LIKENESS = 1.5
"""Of the preferred labels, in spelling or else in meaning.

The encoder finds Austria and Austrian alike, and misses many true synonyms. So it adds nothing to a
like spelling, and never counts against a link."""
_TAKEN = -1.0
"""Twice if both list synonyms, since such a vocabulary has one concept for one meaning."""
_UNDER = -1.0
_MODIFIED = -1.0
_ALIEN = -2.5
_WORDS_AROUND, _NEIGHBOURS = 2.0, 1.0
# Thesauri also list narrower terms as alternative labels: pineapple, of tropical fruit. Published
# alignments mostly call those exact too. Below LEAST_WRITTEN, all such matches would be queued.
_MOST_BY_ALTERNATIVES = 0.85
_MOST = 0.99

# That one concept is narrower than the other.
_NARROWER_PRIOR = -1.0
_BY_STEPS_UP = {0: 0.0, 1: 2.25, 2: 1.0}
_BY_HEAD_LANGUAGES = (0.0, 1.25, 2.25)
_LISTED = 0.5


class Sameness(NamedTuple):
    candidate: Candidate
    evidence: PairEvidence
    spelling: float
    """How alike the letters of the preferred labels are."""
    have_synonyms: bool
    """Whether both vocabularies commonly give alternative labels."""
    is_modified: bool
    """Whether one label is the other with a modifier."""
    is_taken: bool
    """Whether the labels of another of their concepts fit our concept better."""
    is_under: bool
    """Whether one of those is an ancestor of theirs."""

    @property
    def log_odds(self) -> float:
        found, evidence = self.candidate, self.evidence
        same = found.same.values()
        sides = {each.ours_is_alternative for each in same if each.alternatives == 1}
        is_mutual = any(each.is_mutual for each in same)
        is_one_sided = len(sides) < 2 and not is_mutual and all(each.alternatives for each in same)
        unexplained = max(evidence.meaning - self.spelling, 0)
        return (
            _SAME_PRIOR
            + sum(map(_points, found.agreements.values()))
            + (_A_SHARED_LABEL if same else _MEANING_ALONE * unexplained)
            + _A_PREFERRED_LABEL * bool(found.preferred)
            + _ENGLISH * (("en" in found.shared) + ("en" in found.preferred))
            + _THREE_LANGUAGES * (len(same) >= 3)
            + _ONE_SIDED * (self.have_synonyms and is_one_sided and bool(same))
            + _MUTUAL * is_mutual
            + _LIKENESS * max(self.spelling, evidence.meaning)
            + _TAKEN * self.is_taken * (1 + self.have_synonyms)
            + _UNDER * self.is_under
            + _MODIFIED * self.is_modified
            + _surroundings(evidence)
        )

    @property
    def probability(self) -> float:
        most = _MOST if self.candidate.preferred else _MOST_BY_ALTERNATIVES
        return min(_probability(self.log_odds), most)


class Narrowness(NamedTuple):
    evidence: PairEvidence
    spelling: float
    steps_up: int
    """How far above the specific concept the general one's match is; 0 if it is not there."""
    basis: float
    """The probability of that match, or 1."""
    head_languages: int
    """In how many languages the general label is the head noun of the specific one."""
    sameness: float
    """The probability that the two are the same instead."""
    is_listed: bool
    """Whether the general concept has the specific label as an alternative one."""

    @property
    def probability(self) -> float:
        # Under a match, the surroundings agree as a matter of course.
        likeness = _LIKENESS * max(self.spelling, self.evidence.meaning)
        support = likeness if self.steps_up else _surroundings(self.evidence)
        # Of the matches that are not exact, about half are narrower, which does no harm.
        possible = (1 + self.basis) / 2 * (1 - self.sameness * (not self.steps_up))
        return possible * _probability(
            _NARROWER_PRIOR
            + _BY_STEPS_UP[self.steps_up]
            + _BY_HEAD_LANGUAGES[min(self.head_languages, 2)]
            + _LISTED * self.is_listed
            + support
        )


def _surroundings(evidence: PairEvidence) -> float:
    around = _WORDS_AROUND * evidence.words + _NEIGHBOURS * evidence.neighbours
    return around + _ALIEN * evidence.is_alien


def _points(agreement: LabelAgreement) -> float:
    if agreement.form == Form.LETTERS:
        return agreement.strength
    return _BY_FORM[agreement.form] / max(agreement.alternatives, 1) ** 2


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
