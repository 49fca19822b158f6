"""The columns of the count matrices, and how a text in any language fills them.

The terms are those of the pivot language, which most documents are in, and of each language
that has a fair share of the documents. Every text is also translated into the pivot's terms.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.language_tags import closest, matching
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.analysis import Analysis, Chunk
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.label_matches import LabelMatcher, Matches, usable_labels
from eurovoc_kg.text.label_tables import label_tables
from eurovoc_kg.text.languages import UNDETERMINED
from eurovoc_kg.text.lemmas import general_stop_words, lemmatizer
from eurovoc_kg.text.lexicon import Lexicon, cognate_key, cognate_keys
from eurovoc_kg.text.parallel_text import label_pairs, paragraph_pairs
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import Tokens, concatenated, numbered, tokenize
from eurovoc_kg.text.vocabulary import (
    LEAST_USES,
    choose_terms,
    content_lemmas,
    content_positions,
    word_pairs,
)
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Role, Thesaurus

# Terms are chosen from this many documents, which also bounds the size of a model.
_SAMPLE = 50_000
# A language has terms of its own if it has this share of the pivot's number of documents.
_NATIVE_SHARE = 0.1
_LABEL_WEIGHT = 0.3
# Training and the audit often fit the same space, and similarity fits one between the two.
_FITS_KEPT = 2
_MEMBERS = ("pivot", "terms", "pivot_terms", "body_terms", "stop_words", "native", "learnt")
_LEXICON_MEMBERS = ("stems", "translations")
# The model and similarity each have a space, with the same matchers.
_MATCHERS: WeakValueDictionary[object, LabelMatcher] = WeakValueDictionary()


class Mentions(NamedTuple):
    """Each use of a term: its first and last token, and a weight that says how certain it is."""

    firsts: Array
    lasts: Array
    terms: Array
    weights: Array


class TermSpace:
    def __init__(self, members: Archive | Mapping[str, Any], thesaurus: Thesaurus) -> None:
        self._members = members
        self.thesaurus = thesaurus
        self.pivot: str = members["pivot"]
        self.pivot_terms: int = members["pivot_terms"]
        """How many of the first terms are the pivot language's."""
        self.body_terms: int = members["body_terms"]
        self._stop_words: dict[str, list[str]] = members["stop_words"]
        self._native: list[str] = members["native"]
        self._learnt: list[str] = members["learnt"]

    @cached_property
    def terms(self) -> list[str]:
        """Lemmas and multi-word terms, the commonest first; then pairs of words from titles."""
        return self._members["terms"]

    @classmethod
    def of_corpus(
        cls,
        documents: BatchedDocuments,
        thesaurus: Thesaurus,
        parallel: BatchedDocuments | None = None,
        sample: BatchedDocuments | None = None,
    ) -> Self:
        """Choose terms from a `sample` of the documents, and learn translations from `parallel`.

        All three are selections from one corpus. A fit to the same selections is reused.
        """
        with progress.task("Choosing terms"):
            sample = sample or documents.sample(_SAMPLE, lambda entry: entry.id)
            # Counted over all documents, so that the sample cannot change the pivot.
            sizes = Counter(entry.language for entry in documents.entries)
            if not parallel or len({entry.language for entry in parallel.entries}) < 2:
                parallel = documents.take([])
            key = (thesaurus, sample.rows.tobytes(), parallel.rows.tobytes(), *sizes.items())
            if known := documents.fitted.get(key):
                return cls(known, thesaurus)
            members = _chosen_terms(sample, thesaurus, sizes)
        del sample
        space = cls(members, thesaurus)
        languages = sorted({entry.language for entry in parallel.entries} - {space.pivot})
        for language in progress.track(languages, "Learning translations"):
            paragraphs = paragraph_pairs(parallel, language, space.pivot)
            if first := next(paragraphs, None):
                pairs = chain(label_pairs(thesaurus, language, space.pivot), [first], paragraphs)
                lexicon = Lexicon.learn(pairs, language, space.pivot, space._numbers, len(space))
                members["learnt"].append(language)
                members |= {f"{language}/{x}": getattr(lexicon, x) for x in _LEXICON_MEMBERS}
        documents.fitted[key] = members
        for old in list(documents.fitted)[:-_FITS_KEPT]:
            documents.fitted.pop(old, None)
        return space

    def members(self) -> dict[str, Any]:
        lexicons = [f"{x}/{part}" for x in self._learnt for part in _LEXICON_MEMBERS]
        # These follow from the terms. With them, a start need not read the terms at all.
        ready: dict[str, Any] = {"size": len(self)}
        for name, finder in (("finder", self._finder), ("pair_finder", self._pair_finder)):
            ready |= {f"{name}/{n}": array for n, array in enumerate(finder.arrays)}
        return {name: self._members[name] for name in (*_MEMBERS, *lexicons)} | ready

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._members, self.thesaurus)

    def check_not_rewritten(self) -> None:
        """Refuse to go on if the file that this was loaded from has been written over."""
        if isinstance(self._members, Archive):
            self._members.check_not_rewritten()

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _size(self) -> int:
        return self._members["size"] if "size" in self._members else len(self.terms)

    @property
    def are_words(self) -> Array:
        """Which terms are single words."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[self._finder.single_words] = True
        return chosen

    def can_read(self, language: str) -> bool:
        known = (*self._native, *self._learnt, *self.thesaurus.languages)
        return language in known or UNTAGGED in known or bool(matching(language, known))

    def count(self, analysis: Analysis) -> Sparse:
        """Documents by terms. A text in another language counts only by its translation."""

        def rows_for(chunk: Chunk) -> list[Sparse]:
            found = self.mentions(chunk, own_words=False)
            rows, shape = chunk.tokens.owners(found.firsts), (len(chunk.tokens), len(self))
            return [m.from_cells(rows, found.terms, shape, found.weights)]

        return analysis.matrices(rows_for, [len(self)])[0][:, : self.body_terms]

    def mentions(
        self, chunk: Chunk, matches: Matches | None = None, own_words: bool = True
    ) -> Mentions:
        """The uses of terms. With `matches`, words that only look like a term are left out."""
        found: list[Mentions] = []
        # A model that was trained on nb reads a text that is detected as no.
        chunk = chunk._replace(language=closest(chunk.language, self._native) or chunk.language)
        if chunk.language == self.pivot or (own_words and chunk.language in self._native):
            found.append(self._own_terms(chunk.tokens, chunk.language, self._finder))
            headings, positions = chunk.headings()
            pairs = self._own_terms(headings, chunk.language, self._pair_finder)
            firsts, lasts = positions[pairs.firsts], positions[pairs.lasts]
            found.append(Mentions(firsts, lasts, pairs.terms + self.body_terms, pairs.weights))
        if chunk.language != self.pivot:
            matches = matches or self.matcher(chunk.language).find(chunk.tokens)
            found += self._translated(chunk, matches)
        joined = Mentions(*map(np.concatenate, zip(*found, strict=True)))
        if matches is None:
            return joined
        kept = ~matches.misleading[joined.firsts] | (joined.firsts < joined.lasts)
        return Mentions(*(column[kept] for column in joined))

    def are_among(self, words: Iterable[str]) -> Array:
        """Which terms are one of these single words."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[self._finder.find(numbered([word] for word in words)).terms] = True
        return chosen

    @memoized
    def matcher(self, language: str) -> LabelMatcher:
        key = self.thesaurus, language, self.stop_words(language)
        return _MATCHERS.get(key) or _MATCHERS.setdefault(key, LabelMatcher(*key))

    @memoized
    def stop_words(self, language: str) -> frozenset[str]:
        return frozenset(self._stop_words.get(closest(language, self._stop_words) or "", ()))

    @cached_property
    def label_terms(self) -> tuple[Sparse, Sparse]:
        """Concepts by terms: those in their preferred pivot labels, and those in their others."""
        matcher = self.matcher(self.pivot)
        tokens, lemma = matcher.label_tokens, lemmatizer(self.pivot)
        lemmas = label_tables(
            f"lemmas {self.pivot}",
            tokens.words,
            lambda: {"of": {x: lemma(x) for x in tokens.words}},
        )
        found = self._own_terms(tokens, self.pivot, self._finder, lemmas["of"].get)
        labels = np.fromiter(chain.from_iterable(x[:2] for x in matcher.labels), np.int32)
        concepts, roles = labels.reshape(-1, 2)[tokens.owners(found.firsts)].T
        shape, preferred = (len(self.thesaurus), len(self)), roles == Role.PREFERRED
        own = m.from_cells(concepts[preferred], found.terms[preferred], shape)
        return own, m.from_cells(concepts[~preferred], found.terms[~preferred], shape)

    def _own_terms(
        self,
        tokens: Tokens,
        language: str,
        finder: TermFinder,
        lemma: Callable[[str], str] | None = None,
    ) -> Mentions:
        kept = content_positions(tokens, self.stop_words(language))
        lemmas = tokens.at(kept).rewritten(lemma or lemmatizer(language))
        positions, lengths, terms = finder.find(lemmas)
        ones = np.ones(len(terms), dtype=np.float32)
        return Mentions(kept[positions], kept[positions + lengths - 1], terms, ones)

    def _translated(self, chunk: Chunk, matches: Matches) -> Iterator[Mentions]:
        table = self._lexicon(chunk.language).translate(chunk.tokens.words, self._cognate)
        positions = content_positions(chunk.tokens, self.stop_words(chunk.language))
        words = table[chunk.tokens.numbers[positions]]
        places = positions[m.cell_rows(words)]
        yield Mentions(places, places, words.indices, words.data)
        # A label that is a phrase in either language is translated as a unit: "Wehrdienst" is
        # "national service", and not only "service".
        is_phrase = np.diff(self.label_terms[0].indptr)[matches.concepts] > 1
        whole = np.flatnonzero(matches.whole & ((matches.lengths > 1) | is_phrase))
        phrases = self.label_terms[0][matches.concepts[whole]]
        match = whole[m.cell_rows(phrases)]
        firsts = matches.positions[match]
        weights = phrases.data * _LABEL_WEIGHT
        yield Mentions(firsts, firsts + matches.lengths[match] - 1, phrases.indices, weights)

    @memoized
    def _lexicon(self, language: str) -> Lexicon:
        if learnt := closest(language, self._learnt):
            return Lexicon(learnt, *(self._members[f"{learnt}/{x}"] for x in _LEXICON_MEMBERS))
        pairs = list(label_pairs(self.thesaurus, language, self.pivot))
        return Lexicon.of_labels(pairs, language, self.pivot, self._numbers, len(self))

    def _cognate(self, word: str) -> int | None:
        same = self._numbers.get(word) if len(word) > 3 else None
        return self._cognates.get(cognate_key(word)) if same is None else same

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, range(self.pivot_terms), strict=False))

    @cached_property
    def _cognates(self) -> dict[str, int]:
        words = [term for term in reversed(self._numbers) if len(term) > 5 and " " not in term]
        return dict(zip(cognate_keys(words), map(self._numbers.__getitem__, words), strict=True))

    @cached_property
    def _finder(self) -> TermFinder:
        return self._finder_of("finder", slice(self.body_terms))

    @cached_property
    def _pair_finder(self) -> TermFinder:
        return self._finder_of("pair_finder", slice(self.body_terms, None))

    def _finder_of(self, name: str, terms: slice) -> TermFinder:
        if f"{name}/0" in self._members:
            return TermFinder.load(self._members[f"{name}/{n}"] for n in range(3))
        return TermFinder(self.terms[terms])


def _chosen_terms(
    sample: BatchedDocuments, thesaurus: Thesaurus, sizes: Counter[str]
) -> dict[str, Any]:
    """The members of a space without lexicons. `sizes` counts the documents by language."""
    pivot = _pivot(sizes, thesaurus)
    common = {x for x in sizes if sizes[x] >= _NATIVE_SHARE * sizes[pivot]}
    native = sorted({pivot, *common} - {UNDETERMINED}, key=lambda x: (x != pivot, x))
    # All are stored, so that using a model neither imports spaCy nor depends on its release.
    stop_words = {x: general_stop_words(x) for x in sorted({*native, *thesaurus.languages}) if x}
    terms: dict[str, None] = {}
    pairs: list[str] = []
    for language in native:
        stops = stop_words[language]
        labels = tokenize(label.text for label in usable_labels(thesaurus, language))
        known = content_lemmas(labels, language, stops)
        own = sample.take(np.flatnonzero([x.language == language for x in sample.entries]))
        phrases = TermFinder(sorted({phrase for phrase in known.phrases() if " " in phrase}))
        if found := own.map_here(partial(_term_uses, language, stops, phrases)):
            texts, headings, uses = zip(*found, strict=True)
            phrase_uses = dict(zip(phrases.terms, np.sum(uses, axis=0).tolist(), strict=True))
            terms.update(dict.fromkeys(choose_terms(concatenated(texts), phrase_uses)))
            pairs += sorted(word_pairs(concatenated(headings), LEAST_USES))
        if language == pivot:
            terms.update(dict.fromkeys(known.compact().words[1:]))
            pivot_terms = len(terms)
    return {
        "pivot": pivot,
        "terms": list(terms | dict.fromkeys(pairs)),
        "pivot_terms": pivot_terms,
        "body_terms": len(terms),
        "stop_words": {language: sorted(words) for language, words in stop_words.items()},
        "native": native,
        "learnt": [],
    }


def _term_uses(
    language: str, stop_words: frozenset[str], phrases: TermFinder, batch: Analysis
) -> tuple[Tokens, Tokens, Array]:
    """The lemmas of the texts and of their headings, and how often each phrase occurs."""
    chunk = Chunk.of(batch.documents, batch.tokens[language])
    texts = content_lemmas(chunk.tokens, language, stop_words)
    headings = content_lemmas(chunk.headings()[0], language, stop_words)
    return texts, headings, np.bincount(phrases.find(texts).terms, minlength=len(phrases.terms))


def _pivot(sizes: Mapping[str, int], thesaurus: Thesaurus) -> str:
    """The commonest language of the documents in which the thesaurus has labels.

    English wins a tie, unless it has labels for at most half as many concepts as the best one.
    """
    tagged = [language for language in thesaurus.languages if language != UNTAGGED]
    named = [len({x.concept for x in thesaurus.texts(tag)}) for tag in ("en", *tagged[:1])]
    favoured = "en" if 2 * named[0] > named[-1] or not tagged else tagged[0]
    tagged += [x for x in sorted(sizes) if x not in tagged and matching(x, tagged)]
    return max(tagged or sorted(sizes) or ["en"], key=lambda x: (sizes.get(x, 0), x == favoured))
