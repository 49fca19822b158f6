"""The phrases of a corpus that may be terms, and how each is used. No tagger is needed."""

import re
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.terms.known import KnownLabels, Stems
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.common_words import general_frequencies
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import BREAK, Case

_LONGEST_IN_TEXT, _LONGEST_IN_TITLE, _LONGEST_NAME = 3, 5, 10
_MOST_PHRASES = 10_000
# A word is general if the labels would hold it this often by chance, and none does.
_EXPECTED_IN_LABELS = 0.3
_GENERAL_SHARE, _GENERAL_TEXTS = 0.03, 30
_NOUN_LABELS = 3
# Of running text. Such a word, like "survey" or "rules", is no subject by itself.
_EVERYDAY = 2e-5
IN_TITLE, ABOUT, _IN_PASSING = 1.0, 0.3, 0.08
"""How much a text is about a term: in its title, used `_REPEATED` times, or used less."""
_REPEATED = 3
# Single letters and Roman numerals, which number things.
_NUMBERING = re.compile(r".|(?=[ivx]{2})x{0,3}(ix|iv|v?i{0,3})[a-d]?")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class PhraseUse(NamedTuple):
    """Each array has a value for each of `terms`."""

    terms: list[Stems]
    weights: Sparse
    """Terms by texts: how much the text is about the term, up to 1."""
    free: Array
    """The share of uses with no further word of a phrase on either side."""
    bound: Array
    """The largest share of uses that goes on with one and the same word, on either side."""
    fixed: Array
    """The same, also across punctuation and figures: a formula has always the same neighbours."""
    in_name: Array
    """The share of uses in which a name goes on after it, as in "Agency for Railways"."""
    named: Array
    """The share of uses in which it is written as a name."""
    upper: Array
    own: Array
    """Of the texts that have its most general word, the share that have the term."""
    cohesion: Array
    """The same for its rarest word."""
    everyday: Array
    """The share of uses that begin with a word of everyday language."""
    verbal: Array
    """The share of uses that begin or end with a verb."""
    firsts: Sparse
    """Terms by the texts that use them: how many tokens come before the first use, plus 1."""


class Phrases:
    def __init__(self, chunk: Chunk, known: KnownLabels) -> None:
        self._chunk, self._known, tokens = chunk, known, chunk.tokens
        self.stems = tokens.rewritten(known.stem)
        self.counts, words = self.stems.counts(), tokens.words
        shares = general_frequencies(known.language)
        self._frequencies = np.array([shares.get(x, 0) for x in words])
        self._texts_with = m.column_counts(tokens.counts())
        is_function = np.array([x in known.function_words for x in words])
        is_figure = np.array([not x.isalpha() or bool(_NUMBERING.fullmatch(x)) for x in words])
        self._capital = (tokens.cases == Case.CAPITAL) | (tokens.cases == Case.UPPER)
        self._function = is_function[tokens.numbers]
        self._is_frequent = self._texts_with > max(_GENERAL_SHARE * len(tokens), _GENERAL_TEXTS)
        # "Fishing" is a noun. "Amending" is in a label too, but texts use it far more than labels.
        in_labels = np.array([known.edges[x] for x in words])
        is_verb = np.array([known.is_verb(x) for x in words])
        is_verb &= in_labels < _NOUN_LABELS
        self._verb = is_verb[tokens.numbers] & (tokens.cases != Case.CAPITAL)
        is_verb &= self._is_frequent | (in_labels == 0)
        self._general = (self._general_words() | is_verb)[tokens.numbers] & ~self._function
        if known.language != "de":
            self._general &= ~self._capital
        self._edge = ~(self._function | is_figure[tokens.numbers])
        self._plain = self._edge & ~self._general
        self._in_title = np.zeros(len(tokens.numbers), dtype=bool)
        self._in_title[chunk.headings()[1]] = True

    def _general_words(self) -> Array:
        """Which words are common, and yet in no label: "concerning", "certain"."""
        known, words = self._known, self._chunk.tokens.words
        common = self._is_frequent | (self._frequencies * known.words.total() > _EXPECTED_IN_LABELS)
        return common & [x not in known.words and known.stem(x) not in known.heads for x in words]

    @cached_property
    def _opens(self) -> Array:
        """Where a phrase may begin: after a word that is in none, or where a name begins."""
        after_name = np.roll(self._chunk.tokens.cases > Case.LOWER, 1)
        return ~np.roll(self._plain, 1) | (self._capital & ~after_name & self._has_names)

    @cached_property
    def _closes(self) -> Array:
        before_name = np.roll(self._chunk.tokens.cases > Case.LOWER, -1)
        return ~np.roll(self._plain, -1) | (self._capital & ~before_name & self._has_names)

    @property
    def _has_names(self) -> bool:
        return self._known.language != "de"  # It gives every noun a capital.

    def frequent(self, recency: Array) -> list[Stems]:
        """The phrases that stand free in most texts. `recency` is the weight of each text."""
        numbers, found = self.stems.numbers, []
        starts = np.flatnonzero(self._edge & self._opens)
        # Such a word is never proposed by itself, and would be most of the work.
        is_known = self._is_frequent & [x in self._known.words for x in self._chunk.tokens.words]
        codes, links = np.zeros(len(starts), np.uint64), np.zeros(len(starts), np.int8)
        is_name = self._chunk.tokens.cases[starts] > Case.LOWER
        for length in range(1, _LONGEST_NAME + 1):
            ends = starts + length - 1
            codes = (codes + numbers[ends].astype(np.uint64)) * _MIXER
            codes ^= codes >> np.uint64(29)
            links = links + (self._function[ends] & ~self._function[ends - 1])
            is_name &= (self._chunk.tokens.cases[ends] > Case.LOWER) | self._function[ends]
            is_short = np.where(
                self._in_title[starts],
                (length <= _LONGEST_IN_TITLE) & (links < 2),
                (length <= _LONGEST_IN_TEXT) & (links == 0),
            )
            kept = (self._edge[ends] | self._function[ends]) & (is_short | is_name)
            starts, ends, codes, links, is_name = (
                x[kept] for x in (starts, ends, codes, links, is_name)
            )
            whole = self._edge[ends] & self._closes[ends]
            whole &= length > 1 or ~is_known[self._chunk.tokens.numbers[ends]]
            found.append(
                (starts[whole], np.full(whole.sum(), length), codes[whole], is_name[whole])
            )
        starts, lengths, codes, names = map(np.concatenate, zip(*found, strict=True))
        distinct, phrases = np.unique(codes, return_inverse=True)
        weights = weights_of(self._chunk, phrases, starts, len(distinct))
        # One title is enough for a long name, which may be the new name of a descriptor.
        is_long_name = np.bincount(phrases, names & (lengths > 2) & self._in_title[starts]) > 0
        support = (weights @ recency) * ((np.diff(weights.indptr) > 1) | is_long_name)
        example = np.zeros(len(distinct), dtype=np.int64)
        example[phrases] = np.arange(len(phrases))
        best = np.argsort(-support, kind="stable")[: min(_MOST_PHRASES, np.count_nonzero(support))]
        spans = zip(starts[example[best]].tolist(), lengths[example[best]].tolist(), strict=True)
        return [tuple(self.stems.words[n] for n in numbers[a : a + b].tolist()) for a, b in spans]

    def use_of(self, phrases: Iterable[Stems]) -> PhraseUse:
        terms, tokens = list(dict.fromkeys(phrases)), self._chunk.tokens
        starts, lengths, found = TermFinder([" ".join(x) for x in terms]).find(self.stems)
        ends, texts, size = starts + lengths - 1, tokens.owners(starts), len(terms)
        is_free = self._opens[starts] & self._closes[ends]
        weights = weights_of(self._chunk, found[is_free], starts[is_free], size)
        # Each text has one vote, so that a long one does not decide alone.
        uses = m.from_cells(found, texts, (size, len(tokens)))
        votes = np.where(self._in_title[starts], 1, 0.3) / m.values_at(uses, found, texts)
        total = np.maximum(np.bincount(found, votes, size), 1e-9)

        def share(holds: Array) -> Array:
            return np.bincount(found, votes * holds, size) / total

        def commonest_neighbour(stops: Array) -> Array:
            """Neighbours are the nearest of `stops` on each side."""
            positions, rank = np.flatnonzero(stops), np.cumsum(stops, dtype=np.int32) - 1
            words = (self.stems.numbers * self._edge)[positions]
            shape = size, len(self.stems.words)
            sides = words[rank[starts] - stops[starts]], words[rank[ends] + 1]
            counts = (m.from_cells(found, x, shape, votes * (x != BREAK)) for x in sides)
            return np.maximum(*map(m.row_maxima, counts)) / total

        text_ends = np.zeros(len(self._edge), dtype=bool)
        text_ends[tokens.starts[1:] - 1] = True
        following = ends + 1
        for _ in range(2):
            following += self._function[following]
        cases = tokens.cases
        is_name = (cases[starts] > Case.LOWER) & self._capital[ends]
        is_unsure = (cases[ends] == Case.OPENING) | ((lengths > 1) & (cases[ends] == Case.UPPER))
        general = np.where(self._general, self._texts_with[tokens.numbers], 0)
        inside = (np.minimum(starts + offset, ends) for offset in range(_LONGEST_IN_TITLE))
        widest = share(reduce(np.maximum, (general[x] for x in inside)))
        spread = dict(zip(self.stems.words, m.column_counts(self.counts).tolist(), strict=True))
        rarest = np.array([min(spread.get(stem, 1) for stem in term) for term in terms])
        first = np.unique(found.astype(np.int64) * len(tokens) + texts, return_index=True)[1]
        return PhraseUse(
            terms,
            weights,
            share(is_free),
            commonest_neighbour(~self._function),
            commonest_neighbour(self._edge | text_ends),
            share(self._capital[following]),
            share(is_name & ~is_unsure) / np.maximum(share(~is_unsure), 1e-9),
            share((cases[starts] == Case.UPPER) & (cases[ends] == Case.UPPER)),
            np.minimum(np.diff(uses.indptr) / np.maximum(widest, 1), 1),
            np.diff(uses.indptr) / np.maximum(rarest, 1),
            share((self._frequencies > _EVERYDAY)[tokens.numbers[starts]]),
            share(self._acts_as_verb(starts, ends)),
            m.from_cells(found[first], texts[first], uses.shape, tokens.offsets(starts[first]) + 1),
        )

    def _acts_as_verb(self, starts: Array, ends: Array) -> Array:
        """True in "rules imposing duties", but not in "for floating wind" or "on crowdfunding"."""
        tokens = self._chunk.tokens
        if self._known.language != "en":
            return np.zeros(len(starts), dtype=bool)
        after_noun = ~self._function[starts - 1] & (tokens.cases[starts] != Case.OPENING)
        is_gerund = np.array([word.endswith("ing") for word in tokens.words])[tokens.numbers[ends]]
        is_article = np.array([x in ("a", "an", "the") for x in tokens.words])[
            tokens.numbers[ends + 1]
        ]
        has_object = is_article | self._edge[ends + 1]
        is_infinitive = np.array([x == "to" for x in tokens.words])[tokens.numbers[starts - 1]]
        begins = (self._verb[starts] & after_noun) | (is_infinitive & ~self._capital[starts])
        return begins | (self._verb[ends] & (has_object | ~is_gerund))


def weights_of(chunk: Chunk, terms: Array, positions: Array, size: int) -> Sparse:
    """Terms by texts, from the positions of their uses: how much the text is about the term."""
    # One use in the title outweighs any number in the text.
    marks = np.where(chunk.in_heading(positions), 1e6, 1).astype(np.float32)
    uses = m.from_cells(terms, chunk.tokens.owners(positions), (size, len(chunk.tokens)), marks)
    steps = [uses.data >= 1e6, uses.data >= _REPEATED]
    return m.with_values(uses, np.select(steps, [IN_TITLE, ABOUT], _IN_PASSING))
