"""A text's label matches and terms, less those that only say what kind of text it is."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.genres import currencies, forms, genres, ministries
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.label_matches import Matches
from eurovoc_kg.text.space import Mentions, TermSpace
from eurovoc_kg.text.tokens import BREAK, Case, Tokens, token_spans

SURE = 0.3
"""A translation of this probability is taken for what the word says."""
_OF = frozenset("of for för van voor de du des del dell della di da do das dos".split())  # noqa: SIM905
_JOINING = frozenset({"", "and", "the", "en", "et", "e", "y", "og", "och", "la", "l"})
_MILLIONS = re.compile(r"[bm]ill?[ijh]\w*|mio|mln|mld|mrd")
_DRAFTING_WORDS = frozenset({"amend", "change", "draft", "project"})


class Reading(NamedTuple):
    matches: Matches
    mentions: Mentions
    formulae: Array
    """For every token: whether it is in a formula, such as "Entwurf eines Gesetzes zur"."""


def read(space: TermSpace, chunk: Chunk) -> Reading:
    tokens, matches = chunk.tokens, space.matcher(chunk.language).find(chunk.tokens)
    mentions, is_genre = space.mentions(chunk, matches), genres(space.thesaurus)[matches.concepts]
    minor = minor_words(space, chunk)
    # A formula is a genre's label, with the words around it that are of the same sort.
    alike = matches.stems.among(_form_stems(space, chunk.language)).take(matches.stems.numbers)
    alike[mentions.firsts[_form_terms(space)[mentions.terms] & (mentions.weights > SURE)]] = True
    genre = covered(matches, is_genre)
    members = (alike & ~covered(matches, ~is_genre) | genre | minor) & (tokens.numbers != BREAK)
    portfolios = _portfolios(space, chunk, matches)
    formulae = portfolios | runs_with(tokens, members, genre)
    # Training shows what the pivot's formulae are worth. A translated one reads as a subject.
    ignored = portfolios if chunk.language == space.pivot else formulae
    ignored = ignored | _in_sums(space, tokens, matches)
    kept, used = is_genre | ~ignored[matches.positions], ~ignored[mentions.firsts]
    matches = Matches._make([*(column[kept] for column in matches[:5]), *matches[5:]])
    return Reading(matches, Mentions(*(column[used] for column in mentions)), formulae)


@lru_cache(maxsize=1)
def read_one(space: TermSpace, document: Document) -> tuple[Tokens, Reading, list[tuple[int, int]]]:
    """With the tokens and their offsets. A page explains and summarises the same text."""
    chunk = Chunk.of([document])
    return chunk.tokens, read(space, chunk), token_spans(document.full_text)


def minor_words(space: TermSpace, chunk: Chunk) -> Array:
    """For every token: whether it is a stop word, a single letter or no word at all."""
    stop_words, tokens = space.stop_words(chunk.language), chunk.tokens
    return ((tokens.word_lengths < 2) | tokens.among(stop_words)).take(tokens.numbers)


def covered(matches: Matches, chosen: Array) -> Array:
    """For every token: whether it lies in one of the chosen matches, if that is whole."""
    starts, lengths = (x[chosen & matches.whole] for x in (matches.positions, matches.lengths))
    inside = np.zeros(len(matches.names), dtype=bool)
    for offset in range(lengths.max(initial=0)):
        inside[starts[lengths > offset] + offset] = True
    return inside


def runs_with(tokens: Tokens, members: Array, weights: Array, least: int = 1) -> Array:
    """Those `members` whose run of members has at least this total weight."""
    members[tokens.starts[1:] - 1] = False
    positions = np.flatnonzero(members)
    run = np.cumsum(np.diff(positions, prepend=-2) > 1)
    chosen = np.zeros(len(members), dtype=bool)
    chosen[positions] = np.bincount(run, weights[positions])[run] >= least
    return chosen


def _in_sums(space: TermSpace, tokens: Tokens, matches: Matches) -> Array:
    """The currency in "495 million euros", which is the unit of a sum and no subject."""
    inside = covered(
        matches, currencies(space.thesaurus)[matches.concepts] & (matches.lengths == 1)
    )
    for at in np.flatnonzero(inside).tolist():
        inside[at] = bool(_MILLIONS.fullmatch(tokens.words[tokens.numbers[at - 1]]))
    return inside


def _portfolios(space: TermSpace, chunk: Chunk, matches: Matches) -> Array:
    """The capitalised words after "Minister for". They name an office, not the text's subject."""
    tokens, inside = chunk.tokens, np.zeros(len(matches.names), dtype=bool)
    named = ministries(space.thesaurus)[matches.concepts] & (matches.lengths == 1)
    # In German, capitals do not show where the name ends.
    starts = [] if chunk.language == "de" else (matches.positions[named] + 1).tolist()
    is_place = covered(matches, space.thesaurus.places[matches.concepts])
    for start in (at for at in starts if tokens.words[tokens.numbers[at]] in _OF):
        capitals = 0
        for at in range(start, tokens.starts[tokens.owners(np.array(start)) + 1]):
            word = tokens.words[tokens.numbers[at]]
            capitals = 0 if word in _OF or word in _JOINING else capitals + 1
            # A longer run of capitals is a headline.
            if capitals > 2 or is_place[at] or (capitals and tokens.cases[at] != Case.CAPITAL):
                break
            inside[at] = capitals > 0
    return inside


@lru_cache(maxsize=32)
def _form_stems(space: TermSpace, language: str) -> frozenset[str]:
    """The stems in the labels of the kinds of text."""
    matcher = space.matcher(language)
    chosen = np.flatnonzero(forms(space.thesaurus)[[label.concept for label in matcher.labels]])
    return frozenset(matcher.label_stems.take(chosen).compact().words)


@lru_cache(maxsize=2)
def _form_terms(space: TermSpace) -> Array:
    return space.are_among(_form_stems(space, space.pivot) | _DRAFTING_WORDS)
