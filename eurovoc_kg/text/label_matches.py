"""Where a thesaurus's labels occur in texts, in any inflection."""

import re
from collections.abc import Set
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.inflection import is_inflection
from eurovoc_kg.text.label_tables import label_tables
from eurovoc_kg.text.proper_names import NameFinder
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import BREAK, Case, Tokens, tokenize
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

_QUALIFIER = re.compile(r"\s*\(.*?\)")
_SHORTEST_LABEL = 3
_SHORT_WORD = 4
_TOKEN_FIELDS = ("words", "numbers", "starts", "cases")


class Matches(NamedTuple):
    """One entry for each descriptor at each place where one of its labels occurs."""

    positions: Array
    lengths: Array
    concepts: Array
    preferred: Array
    whole: Array
    """False inside a longer match, as "energy" is in "solar energy"."""
    names: Array
    """For every token: whether it is a name."""
    misleading: Array
    """For every token: whether it only looks like a word of some label, as a name may."""
    stems: Tokens
    """The same tokens, stemmed."""


class _Entry(NamedTuple):
    """A label as it is matched. One of several words has no `word`, and its case is ignored."""

    concept: int
    word: str
    case: int


def usable_labels(thesaurus: Thesaurus, language: str) -> list[Label]:
    """Labels without qualifiers like "(EU)". An obsolete descriptor's go to its successors."""
    labels, live = [], thesaurus.live.tolist()
    for label in thesaurus.labels(language):
        concept, role, text = label
        bare = _QUALIFIER.sub("", text) if "(" in text else text
        if live[concept]:
            labels.append(label if bare is text else Label(concept, role, bare))
        else:
            successors = thesaurus.linked("successors", concept)
            labels += [Label(x, Role.ALTERNATIVE, bare) for x in successors]
    return labels


class LabelMatcher:
    """Finds the labels of one language, and answers with their descriptors.

    Stems find a label of several words reliably. A single word must also agree with the label in
    form and case: "los" is not "losa", "Cork" is not "cork", and "aids" is not "AIDS".
    """

    def __init__(self, thesaurus: Thesaurus, language: str, stop_words: Set[str]) -> None:
        self._thesaurus, self._language, self._stop_words = thesaurus, language, stop_words
        self._stem = stemmer(language)
        self.labels = usable_labels(thesaurus, language)
        sources = [f"{concept} {role:d} {text}" for concept, role, text in self.labels]
        tables = label_tables(f"matcher {language}", sources, self._tables)
        self.label_tokens = Tokens(*(tables[name] for name in _TOKEN_FIELDS))
        stems = dict(zip(tables["words"], tables["stems"], strict=True))
        self.label_stems = self.label_tokens.rewritten(stems.__getitem__)
        self._finder, self._by_key = TermFinder(tables["keys"]), tables["by_key"]
        self._spellings: list[str] = tables["spellings"]
        """Each entry's `word`. The arrays below have its other fields."""
        self._concepts, self._cases = tables["concepts"], tables["entry_cases"]
        self._preferred = tables["preferred"]
        self._words, self._label_words = set(self._spellings), set(stems)
        self._last: tuple[Tokens, Matches] | None = None

    def _tables(self) -> dict[str, Any]:
        tokens = tokenize(label.text for label in self.labels)
        roles: dict[tuple[str, _Entry], int] = {}
        written = zip(tokens.phrases(), tokens.cases[tokens.starts[:-1]].tolist(), strict=True)
        keys = tokens.rewritten(self._stem).phrases()
        for (concept, role, text), key, (word, case) in zip(
            self.labels, keys, written, strict=True
        ):
            # Figures are dropped, so "Euro 5" would be "euro".
            if " " in key or (len(key) >= _SHORTEST_LABEL and not any(map(str.isdigit, text))):
                cell = key, _Entry(concept, *(("", Case.LOWER) if " " in key else (word, case)))
                roles[cell] = min(role, roles.get(cell, role))
        by_key = grouped((key, number) for number, (key, _) in enumerate(roles))
        return {
            **{name: getattr(tokens, name) for name in _TOKEN_FIELDS},
            "stems": [word and self._stem(word) for word in tokens.words],
            "keys": list(by_key),
            "by_key": m.from_rows(list(by_key.values()), len(roles)),
            "spellings": [entry.word for _, entry in roles],
            "concepts": np.array([entry.concept for _, entry in roles], dtype=np.int32),
            "entry_cases": np.array([entry.case for _, entry in roles], dtype=np.uint8),
            "preferred": np.array(list(roles.values())) == Role.PREFERRED,
        }

    def find(self, tokens: Tokens) -> Matches:
        if len(tokens) != 1:
            return self._find(tokens)
        # As with its tokens, several readers ask for the matches of the same text.
        if not (last := self._last) or last[0] is not tokens:
            last = self._last = tokens, self._find(tokens)
        return last[1]

    def _find(self, tokens: Tokens) -> Matches:
        stems = tokens.rewritten(self._stem)
        (positions, lengths, keys), whole = self._finder.find_in_order(stems)
        names, misleading = self._names.find(tokens, stems)
        named = self._by_key[keys]
        place, entries = m.cell_rows(named), named.indices
        single = lengths[place] == 1
        kept = ~single
        alone, own = positions[place[single]], entries[single]
        no_place = self._only_spelt_as_place(tokens, alone, own)
        kept[single] = self._agree(tokens, alone, own, names) & ~no_place
        # An adjective, such as "belgische", has the stem of its place and does speak of it.
        spelt = [self._spellings[entry] for entry in own[no_place].tolist()]
        written = [tokens.words[number] for number in tokens.numbers[alone[no_place]].tolist()]
        misleading[alone[no_place][np.array(spelt, str) == np.array(written, str)]] = True
        misleading |= self._clipped(tokens, positions[place[~kept]], entries[~kept])
        place, entries = place[kept], entries[kept]
        # Two labels of a descriptor may match in one place. The preferred one counts.
        cells = place.astype(np.int64) * len(self._thesaurus) + self._concepts[entries]
        order = np.argsort(2 * cells + ~self._preferred[entries], kind="stable")
        place, entries = place[order], entries[order]
        concepts = self._concepts[entries]
        first = (np.diff(place, prepend=-1) != 0) | (np.diff(concepts, prepend=-1) != 0)
        place, preferred = place[first], self._preferred[entries[first]]
        found = positions[place], lengths[place], concepts[first], preferred, whole[place]
        return Matches(*found, names, misleading, stems)

    def _agree(self, tokens: Tokens, positions: Array, entries: Array, names: Array) -> Array:
        """Whether the word at each position is the one-word label that shares its stem."""
        width = max(len(self._spellings), 1)
        pairs = tokens.numbers[positions].astype(np.int64) * width + entries
        distinct, pair = np.unique(pairs, return_inverse=True)
        forms = [self._is_form(tokens.words[x // width], x % width) for x in distinct.tolist()]
        wanted, cases = self._cases[entries], tokens.cases[positions]
        is_place = self._thesaurus.places[self._concepts[entries]]
        wrong = self._names.of_nouns & (wanted > Case.LOWER) & _lack_capitals(tokens, positions)
        around = np.array([positions - 1, positions + 1])
        upper, blank = tokens.cases[around] == Case.UPPER, tokens.numbers[around] == BREAK
        in_headline = upper.any(axis=0) & (upper | blank).all(axis=0)
        wrong |= self._is_acronym[entries] & ((cases != Case.UPPER) | in_headline)
        wrong |= names[positions] & ~is_place & ((wanted == Case.LOWER) | self._names.of_nouns)
        return np.array(forms, dtype=bool)[pair] & ~wrong

    def _only_spelt_as_place(self, tokens: Tokens, positions: Array, entries: Array) -> Array:
        """Which matches of places are a word that their text writes in lower case: "turkey"."""
        is_place = self._thesaurus.places[self._concepts[entries]]
        is_place &= self._cases[entries] > Case.LOWER
        words = tokens.words_by_text(positions)
        is_word = np.isin(words, words[is_place & _lack_capitals(tokens, positions)])
        return is_place & is_word & (tokens.cases[positions] != Case.CAPITAL)

    def _clipped(self, tokens: Tokens, positions: Array, entries: Array) -> Array:
        """For every token: whether it is a short word that only begins a label, as "mest" does."""
        clipped = np.zeros(len(tokens.words), dtype=bool)
        pairs = zip(tokens.numbers[positions].tolist(), entries.tolist(), strict=True)
        for number, entry in set(pairs):
            word = tokens.words[number]
            if len(word) <= _SHORT_WORD and word not in self._label_words:
                clipped[number] |= self._spellings[entry].startswith(word)
        return clipped[tokens.numbers]

    def _is_form(self, word: str, entry: int) -> bool:
        """Whether a word is the label or an inflection of it, rather than a relative."""
        label = self._spellings[entry]
        if self._is_acronym[entry]:
            return word in (label, f"{label}s")
        if word in self._stop_words:
            # The lists also hold some nouns, such as the Italian for government.
            return word == label and len(word) > _SHORT_WORD and self._preferred[entry]
        if word in self._words:  # "Kohle" is coal, and so no form of "Kohl".
            return word == label
        if self._language == "en" and self._thesaurus.places[self._concepts[entry]]:
            return False  # "March" is not "Marches".
        return is_inflection(word, label, self._language)

    @cached_property
    def _is_acronym(self) -> Array:
        """Labels in capitals, unless that is how the thesaurus writes most of them."""
        upper = self._cases == Case.UPPER
        return upper & (2 * upper.sum() < sum(map(bool, self._spellings)))

    @cached_property
    def _names(self) -> NameFinder:
        places = self._thesaurus.places[[label.concept for label in self.labels]]
        return NameFinder(self._language, self._stop_words, self.label_stems, places)


def _lack_capitals(tokens: Tokens, positions: Array) -> Array:
    """Which of these tokens are in lower case, though their text does use capitals."""
    has_capitals = np.logical_or.reduceat(tokens.cases > Case.LOWER, tokens.starts[:-1])
    return (tokens.cases[positions] == Case.LOWER) & has_capitals[tokens.owners(positions)]
