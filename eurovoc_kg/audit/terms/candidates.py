"""The terms of some texts in one language that are no labels, with how much speaks for each."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from eurovoc_kg.audit.series import series_of
from eurovoc_kg.audit.terms.definitions import Abbreviation, abbreviations, definitions
from eurovoc_kg.audit.terms.known import KnownLabels, Stems
from eurovoc_kg.audit.terms.phrases import ABOUT, IN_TITLE, Phrases
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.linking.head_nouns import COMPOUNDING
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.common_words import general_frequencies

# A text counts half when it is this many years older than the newest, but never under the floor.
_HALF_LIFE, _LEAST_RECENCY = 3, 0.05
_LONGEST_PHRASE = 4
_SHORTEST_WORD = 4
# A function word that this share of the labels has, such as the French "de", costs a term nothing.
_USUAL_LINK = 0.3
# A term gets half of the score for its use with this many titles.
_HALF_SUPPORT = 2.5
_FAMILIAR, _BROAD = 10, 12
_SELDOM, _TIGHT = 0.15, 0.3
_KEYWORDS = 15
# Texts that are this alike share a subject. More shows only that they form a series.
_COHERENT = 0.25


@dataclass(frozen=True)
class CandidateTerm:
    stems: Stems
    number: int
    """Its row in `CandidateTerms.use`."""
    is_name: bool
    wholeness: float
    """From 0 to 1: how sure it is that this is a term, and neither a fragment nor a formula."""
    importance: float
    """From 0 to 1: how many recent texts on one subject are about it."""
    form: float
    """From 0 to 1: how usual its function words are in labels. Only a new concept needs that."""
    short: str = ""
    """Its abbreviation."""
    definition: str = ""

    @property
    def score(self) -> float:
        return self.wholeness * self.form * self.importance


class CandidateTerms:
    def __init__(self, chunk: Chunk, subjects: Sparse, known: KnownLabels) -> None:
        """`subjects` has a row for each text of `chunk`."""
        self.chunk, self.subjects, self.known = chunk, subjects, known
        texts = [document.full_text for document in chunk.documents]
        names = known.short_names
        found = (dict.fromkeys(abbreviations(x, known.function_words, names)) for x in texts)
        glosses = [x for own in found for x in own]
        self._glosses = list(zip(known.stems_of(x.term for x in glosses), glosses, strict=True))
        defined = [x for text in texts for x in definitions(text, known.language)]
        stems = known.stems_of(term for term, _ in defined)
        self._definitions = dict(zip(stems, (meaning for _, meaning in defined), strict=True))
        phrases = Phrases(chunk, known)
        self._counts, self._words = phrases.counts, phrases.stems.words
        shorts = known.stems_of(x.short for x in self.abbreviations.values())
        terms = (*phrases.frequent(self._recency), *self.abbreviations, *shorts, *stems)
        self.use = use = phrases.use_of(filter(None, terms))
        self.numbers = {term: number for number, term in enumerate(use.terms)}
        # A text about the abbreviation is about the term.
        ends = [
            (self.numbers[term], self.numbers[short])
            for (term, x), short in zip(self.abbreviations.items(), shorts, strict=True)
            if x.is_spelt_out and short and use.upper[self.numbers[short]] > 0.7
            if self.meanings[x.short] == term
        ]
        self._short_of = dict(ends)
        self._abbreviated = set(self._short_of.values())
        links = m.from_cells(
            [x for x, _ in ends], [x for _, x in ends], (len(use.terms), len(use.terms))
        )
        self.weights = use.weights.maximum(links @ use.weights).minimum(IN_TITLE).tocsr()

    @cached_property
    def abbreviations(self) -> dict[Stems, Abbreviation]:
        """The usual one of each term."""
        by_term = grouped((term, x) for term, x in self._glosses if term)
        return {
            term: Counter([x for x in own if x.is_spelt_out] or own).most_common(1)[0][0]
            for term, own in by_term.items()
        }

    @cached_property
    def meanings(self) -> dict[str, Stems]:
        """What each abbreviation usually stands for."""
        by_short = grouped((x.short, (x.is_spelt_out, term)) for term, x in self._glosses if term)
        return {
            short: max(Counter(own).items(), key=_surest)[0][1] for short, own in by_short.items()
        }

    @cached_property
    def explained(self) -> Counter[tuple[str, Stems]]:
        """How many texts give each abbreviation for each term."""
        return Counter((x.short, term) for term, x in self._glosses)

    @cached_property
    def _recency(self) -> Array:
        years = np.array([x.year or np.nan for x in self.chunk.documents])
        if np.isnan(years).all():
            return np.ones(len(years))
        # Not the very latest year, which may be a typing error.
        ages = np.nan_to_num(np.nanquantile(years, 0.95) - years).clip(0)
        return np.maximum(0.5 ** (ages / _HALF_LIFE), _LEAST_RECENCY)

    @cached_property
    def series(self) -> Sparse:
        """Texts by series of near-identical ones."""
        firsts = series_of(self._counts[:, 1:], self._words[1:])
        return m.from_rows([[first] for first in firsts.tolist()], len(firsts))

    def __iter__(self) -> Iterator[CandidateTerm]:
        """All of them, also existing labels."""
        use, weights = self.use, self.weights
        by_series = m.scale_columns(weights, self._recency) @ self.series
        # A series counts little more than its first text.
        damped = np.where(by_series.data > 1, 1 + np.log(by_series.data) / 3, by_series.data)
        support = m.sums(m.with_values(by_series, damped), axis=1)
        texts = np.maximum(use.firsts.getnnz(axis=1), weights.getnnz(axis=1)).clip(1)
        focus = m.at_least(weights, ABOUT).getnnz(axis=1) / texts
        newness = m.binary(weights) @ self._recency / weights.getnnz(axis=1).clip(1)
        # Editors have had years to add an old term, and did not.
        novelty, titles = newness**0.75, m.at_least(weights, IN_TITLE).getnnz(axis=1)
        # A term that only one or two acts use is their own jargon.
        spread = m.scale_columns(m.binary(use.firsts + weights), self._recency) @ self.series
        breadth = (np.minimum(m.sums(spread.minimum(1), axis=1), _BROAD) / _BROAD) ** 0.25
        on_subject = np.clip(self._coherence() / _COHERENT, 0.05, 1) * (0.1 + 0.9 * focus)
        for number, stems in enumerate(use.terms):
            if use.firsts.indptr[number] == use.firsts.indptr[number + 1]:
                continue
            gloss = self.abbreviations.get(stems)
            short = gloss.short if gloss and gloss.is_spelt_out else ""
            is_name = use.named[number] > 0.7 and self.known.language != "de"
            # A plain phrase may be a formula, unless its texts share a subject.
            doubt = 0.2 if is_name and len(stems) > 2 else 0.35 if short else 0.7
            has_precedent = is_name and titles[number] and self._has_precedent(stems)
            own = support[number] + has_precedent * newness[number]
            importance = own / (own + _HALF_SUPPORT) * novelty[number] * on_subject[number] ** doubt
            importance *= self._familiarity(stems) * breadth[number]
            links = (self.known.links[x] / _USUAL_LINK for x in stems if x in self.known.links)
            yield CandidateTerm(
                stems,
                number,
                is_name,
                self._wholeness(number, is_name, bool(short), texts[number]),
                float(importance),
                1.0 if is_name or short or stems in self._definitions else min([1.0, *links]),
                short,
                self._definitions.get(stems, ""),
            )

    def _has_precedent(self, name: Stems) -> bool:
        """A thesaurus that lists many agencies will want the next one."""
        return len(name) > 2 and self.known.head(name) in self.known.kinds_of_names

    def _familiarity(self, term: Stems) -> float:
        """Higher for a term that is made of the words which the thesaurus uses."""
        uses = [self.known.stem_uses[stem] for stem in self.known.content(term)] or [0]
        mean = sum(min(1.0, math.log(1 + n, _FAMILIAR)) for n in uses) / len(uses)
        return 0.6 + 0.4 * mean if len(term) > 1 else 0.9

    def _wholeness(self, number: int, is_name: bool, is_spelt_out: bool, texts: int) -> float:
        use, known = self.use, self.known
        stems = use.terms[number]
        has_noun = known.head(stems) in known.heads
        if is_spelt_out:
            # A term seldom stands before a noun, as "over-the-counter (OTC)" does.
            free = use.free[self._short_of.get(number, number)]
            is_noun = has_noun or (len(stems) > 1 and free > 0.7)
            is_piece = texts > 2 and use.bound[number] > 0.9 and use.free[number] < 0.2
            return min(1.0, 0.4 + free) * (1 if is_noun else 0.4) * (not is_piece)
        is_defined = stems in self._definitions
        is_evident = is_defined or (is_name and self._has_precedent(stems))
        if stems[0] in known.links or number in self._abbreviated or (texts < 2 and not is_evident):
            return 0.0
        # Of two texts, one is always half.
        fixed = max(use.fixed[number] * texts - 1, 0) / max(texts - 1, 1)
        otherwise = 1 - max(fixed, use.bound[number])
        variety = min(1.0, 1.6 * otherwise)
        if not is_name and len(stems) > 1 and otherwise > _SELDOM and use.cohesion[number] > _TIGHT:
            # One formula may have most uses of a term that several texts also use by itself.
            variety = max(variety, 0.8 * (1 - 0.6 ** (otherwise * texts)))
        whole = use.free[number] * variety * (1 - use.verbal[number]) * texts / (texts + 1)
        if len(stems) == 1:
            return whole * self._as_single_word(number, is_name)
        # "Implementation protocol" is a chance meeting of two words that are used everywhere.
        whole *= 1 if is_name and len(stems) > 2 else min(1.0, 0.45 + 3 * use.cohesion[number])
        cuts = [-1, *(at for at, stem in enumerate(stems) if stem in known.links), len(stems)]
        parts = (stems[a + 1 : b] for a, b in combinations(cuts, 2))
        if any(1 < len(x) < len(stems) and x in known for x in parts):
            whole /= 4  # Indexers combine two descriptors: "position of the European Parliament".
        if is_name:
            # The names of people, towns and firms have no noun that says what they are.
            is_thing = has_noun or (len(stems) > 2 and stems[0] in known.first_words)
            return whole * is_thing * min(1.0, 1.3 * (1 - use.in_name[number]))
        whole *= min(1.0, 2 * use.own[number]) * (1 if has_noun else 0.6)
        is_short = len(known.content(stems)) <= _LONGEST_PHRASE
        return max(whole * is_short * (1 - use.upper[number]), 0.5 * variety * is_defined)

    def _as_single_word(self, number: int, is_name: bool) -> float:
        [stem] = self.use.terms[number]
        if len(stem) < _SHORTEST_WORD:
            return 0.0
        if self.use.upper[number] > 0.7:  # An acronym that nobody spells out must be well known.
            return 0.8 * (stem in general_frequencies(self.known.language))
        if is_name or self.use.everyday[number] > 0.5:
            return 0.0
        return 0.8 if self.known.language in COMPOUNDING else 0.55

    def _coherence(self) -> Array:
        """The mean cosine of two texts about each term: by their descriptors, or else by words."""
        by_subjects = m.tf_idf(self.subjects, m.inverse_frequencies(self.subjects))
        keywords = m.tf_idf(self._counts, m.inverse_frequencies(self._counts) ** 2)
        by_words = m.unit_rows(m.binary(m.first_cells(keywords, _KEYWORDS)))
        first, second = (_mean_cosine(self.weights, x) for x in (by_subjects, by_words))
        return np.nan_to_num(np.where(np.isnan(first), 2 * second, first), nan=_COHERENT / 2)


def _surest(counted: tuple[tuple[bool, Stems], int]) -> tuple[bool, int]:
    (is_spelt_out, _), uses = counted
    return is_spelt_out, uses


def _mean_cosine(weights: Sparse, vectors: Sparse) -> Array:
    """For each row of weights, over all pairs of the unit vectors. NaN if there is no pair."""
    weights = m.scale_columns(weights, vectors.getnnz(axis=1) > 0)
    own, sums = m.sums(weights.power(2), axis=1), weights @ vectors
    pairs = np.where(weights.getnnz(axis=1) > 1, m.sums(weights, axis=1) ** 2 - own, np.nan)
    return (m.sums(sums.power(2), axis=1) - own) / pairs
