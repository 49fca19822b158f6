"""Finds and scores pairs of concepts, in the languages that two vocabularies share."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from eurovoc_kg import progress
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.linking import head_nouns
from eurovoc_kg.linking.context import ContextVectors
from eurovoc_kg.linking.labels import Form, LabelAgreement, Pair, agreements, names, words
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Thesaurus

# Most vocabularies are written in English and translated, and translations are less exact.
_ENGLISH_WEIGHT = 3
_LEAST_HEAD_SHARE = 0.6
_USUAL_CONTEXT = 0.09
_CONTEXT_WEIGHT = 0.5


@dataclass(frozen=True)
class Candidate:
    ours: int
    theirs: int
    agreements: dict[str, LabelAgreement]
    """By language."""
    label_score: float
    """The mean strength of agreement, over the languages that both concepts have labels in."""
    context: float

    @cached_property
    def score(self) -> float:
        context = self.context**0.5 - _USUAL_CONTEXT**0.5
        return self.label_score * (1 + _CONTEXT_WEIGHT * context)

    @cached_property
    def shared(self) -> dict[str, LabelAgreement]:
        """The agreements that are stronger than a similar spelling."""
        return {tag: found for tag, found in self.agreements.items() if found.form < Form.LETTERS}


class CandidateFinder:
    def __init__(self, ours: Thesaurus, theirs: Thesaurus) -> None:
        self.ours, self.theirs = ours, theirs
        self.languages = shared_languages(ours, theirs)
        self.own_names = {tag: names(ours, tag) for tag in self.languages}
        self.other_names = {tag: names(theirs, tag) for tag in self.languages}
        sides = self.own_names, self.other_names
        self._labelled = {
            tag: [{name.concept for name in side[tag]} for side in sides] for tag in self.languages
        }

    def candidates(self) -> list[Candidate]:
        """The pairs with similar labels, the best first."""
        found: dict[Pair, dict[str, LabelAgreement]] = {}
        for tag in progress.track(self.languages, "Comparing labels"):
            for pair, agreement in agreements(self.own_names[tag], self.other_names[tag]).items():
                found.setdefault(pair, {})[tag] = agreement

        def label_score(pair: Pair) -> float:
            votes = sum(_weight(tag) * each.strength for tag, each in found[pair].items())
            return votes / sum(map(_weight, self._languages_of(pair)))

        return self._ranked({pair: (found[pair], label_score(pair)) for pair in found})

    def by_head_noun(self, ours_is_general: bool) -> list[Candidate]:
        """Pairs of which one label is the other's head noun in most languages, the best first."""
        votes: Counter[Pair] = Counter()
        for tag in head_nouns.LANGUAGES.intersection(self.languages):
            own, other = self.own_names[tag], self.other_names[tag]
            if ours_is_general:
                pairs = {(a, b) for b, a in head_nouns.narrower_pairs(other, own, tag)}
            else:
                pairs = head_nouns.narrower_pairs(own, other, tag)
            votes.update(dict.fromkeys(pairs, _weight(tag)))
        found: dict[Pair, tuple[dict[str, LabelAgreement], float]] = {}
        for pair, count in votes.items():
            languages = head_nouns.LANGUAGES.intersection(self._languages_of(pair))
            if (share := count / sum(map(_weight, languages))) > _LEAST_HEAD_SHARE:
                found[pair] = {}, share
        return self._ranked(found)

    def _ranked(
        self, found: dict[Pair, tuple[dict[str, LabelAgreement], float]]
    ) -> list[Candidate]:
        pairs = sorted(found)
        contexts = self._context.cosines(pairs).tolist() if pairs else []
        candidates = (
            Candidate(*pair, *found[pair], max(cosine, 0.0))
            for pair, cosine in zip(pairs, contexts, strict=True)
        )
        return sorted(candidates, key=lambda candidate: -candidate.score)

    @cached_property
    def _context(self) -> ContextVectors:
        return ContextVectors(self.ours, self.theirs, self.languages)

    def _languages_of(self, pair: Pair) -> list[str]:
        labelled = self._labelled.items()
        return [tag for tag, (own, other) in labelled if pair[0] in own and pair[1] in other]


def shared_languages(ours: Thesaurus, theirs: Thesaurus) -> list[str]:
    """English first, then the best covered. Untagged labels are in the language they fit best."""
    shared = [tag for tag in theirs.languages if tag != UNTAGGED and ours.has_language(tag)]
    if shared:
        return sorted(shared, key=lambda tag: tag != "en")
    if UNTAGGED not in (*ours.languages, *theirs.languages):
        raise InputError(
            f"The two have no language in common: the thesaurus has {', '.join(ours.languages)}, "
            f"and the other vocabulary {', '.join(theirs.languages)}."
        )

    def equal_labels(tag: str) -> int:
        own, other = ({tuple(words(x.text)) for x in side.labels(tag)} for side in (ours, theirs))
        return len(own & other)

    tags = sorted({*ours.languages, *theirs.languages}, key=lambda tag: (tag != "en", not tag, tag))
    return [max(tags, key=equal_labels)]


def _weight(language: str) -> int:
    return _ENGLISH_WEIGHT if language == "en" else 1
