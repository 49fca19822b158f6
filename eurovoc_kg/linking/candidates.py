"""Finds pairs of concepts with similar labels, in the languages that two vocabularies share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.linking import head_nouns
from eurovoc_kg.linking.labels import (
    Form,
    LabelAgreement,
    NormalizedLabel,
    Pair,
    agreements,
    are_opposites,
    names,
    spelling_cosines,
    words,
)
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Thesaurus

# Most vocabularies are written in English and translated, and translations are less exact.
_ENGLISH_WEIGHT = 3
_LEAST_HEAD_SHARE = 0.6
_COMMON = 0.25
# One language reaches this label score only if there is no other to disagree.
_SOLE_LANGUAGE = 0.8
# Below this, a few letters in one language are all that two concepts share.
_LEAST_LABEL_SCORE = 0.06


@dataclass(frozen=True)
class Candidate:
    ours: int
    theirs: int
    agreements: dict[str, LabelAgreement]
    """By language."""
    label_score: float
    """The mean strength of agreement, over the languages that both concepts have labels in."""

    @property
    def pair(self) -> Pair:
        return self.ours, self.theirs

    @cached_property
    def shared(self) -> dict[str, LabelAgreement]:
        """The agreements that are stronger than a similar spelling."""
        return {tag: found for tag, found in self.agreements.items() if found.form < Form.LETTERS}

    @cached_property
    def same(self) -> dict[str, LabelAgreement]:
        """The agreements in which two labels are the same, but for inflection."""
        found = {tag: each for tag, each in self.shared.items() if each.form <= Form.STEMS}
        # Stems, unlike English lemmas, also join Spanien and Spanier. So one alone does not count.
        is_sure = (
            len(found) > 1 or "en" in found or any(x.form == Form.WORDS for x in found.values())
        )
        return found if is_sure or self.label_score >= _SOLE_LANGUAGE else {}

    @cached_property
    def preferred(self) -> dict[str, LabelAgreement]:
        """Those of `same` that are between the two preferred labels."""
        return {tag: each for tag, each in self.same.items() if not each.alternatives}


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

    @cached_property
    def have_synonyms(self) -> bool:
        """Whether both vocabularies commonly give alternative labels."""
        sides = (self.ours, self.own_names), (self.theirs, self.other_names)
        return all(
            len({x.concept for found in named.values() for x in found if x.is_alternative})
            > _COMMON * vocabulary.live.sum()
            for vocabulary, named in sides
        )

    def candidates(self) -> list[Candidate]:
        """The pairs with similar labels."""
        found: dict[Pair, dict[str, LabelAgreement]] = {}
        for tag in progress.track(self.languages, "Comparing labels"):
            for pair, agreement in agreements(self.own_names[tag], self.other_names[tag]).items():
                found.setdefault(pair, {})[tag] = agreement

        def label_score(pair: Pair) -> float:
            votes = sum(_weight(tag) * each.strength for tag, each in found[pair].items())
            return votes / sum(map(_weight, self.languages_of(pair)))

        scored = (Candidate(*pair, found[pair], label_score(pair)) for pair in sorted(found))
        return [each for each in scored if each.shared or each.label_score >= _LEAST_LABEL_SCORE]

    def spellings(self, pairs: Sequence[Pair]) -> Array:
        """How alike each pair's preferred labels are spelt, as a mean over its languages."""
        sides = ((self.own_names[tag], self.other_names[tag]) for tag in self.languages)
        total = np.sum([spelling_cosines(*both, pairs) for both in sides], axis=0)
        return total / [max(len(self.languages_of(pair)), 1) for pair in pairs]

    def are_opposites(self, pair: Pair) -> bool:
        """Thesauri list those as alternative labels too: centralisation, of decentralisation."""
        own, other = (side.get(concept) for side, concept in zip(self._english, pair, strict=True))
        return bool(own and other and are_opposites(own, other))

    @cached_property
    def _english(self) -> list[dict[int, NormalizedLabel]]:
        sides = self.own_names.get("en", []), self.other_names.get("en", [])
        return [{x.concept: x for x in side if not x.is_alternative} for side in sides]

    def by_head_noun(self, ours_is_general: bool) -> dict[Pair, int]:
        """Pairs of which one label is mostly the other's head noun, and in how many languages."""
        votes, counts = Counter[Pair](), Counter[Pair]()
        for tag in head_nouns.LANGUAGES.intersection(self.languages):
            own, other = self.own_names[tag], self.other_names[tag]
            if ours_is_general:
                pairs = {(a, b) for b, a in head_nouns.narrower_pairs(other, own, tag)}
            else:
                pairs = head_nouns.narrower_pairs(own, other, tag)
            votes.update(dict.fromkeys(pairs, _weight(tag)))
            counts.update(pairs)

        def possible(pair: Pair) -> int:
            return sum(map(_weight, head_nouns.LANGUAGES.intersection(self.languages_of(pair))))

        return {x: counts[x] for x in sorted(votes) if votes[x] > _LEAST_HEAD_SHARE * possible(x)}

    def languages_of(self, pair: Pair) -> list[str]:
        """The languages in which both concepts have a label."""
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
