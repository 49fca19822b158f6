"""Choosing the terms of a corpus: lemmas, multi-word terms, and its own stop words."""

from collections.abc import Mapping, Set

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.lemmas import lemmatizer
from eurovoc_kg.text.tokens import BREAK, Tokens

LEAST_USES = 2
_LEAST_USES_OF_COLLOCATION = 5
_LEAST_NPMI = 0.65
_STOP_WORD_SHARE = 0.5
_STOP_WORD_DOCUMENTS = 25


def content_positions(tokens: Tokens, stop_words: Set[str]) -> Array:
    """The positions of all tokens but single letters and stop words. Breaks are kept."""
    kept = (tokens.word_lengths > 1) & ~tokens.among(stop_words)
    kept[BREAK] = True
    return np.flatnonzero(kept.take(tokens.numbers))


def content_lemmas(tokens: Tokens, language: str, stop_words: Set[str]) -> Tokens:
    return tokens.at(content_positions(tokens, stop_words)).rewritten(lemmatizer(language))


def choose_terms(lemmas: Tokens, phrase_uses: Mapping[str, int]) -> list[str]:
    """Repeated lemmas, the commonest first; then collocations, and repeated known phrases."""
    uses = np.bincount(lemmas.numbers, minlength=len(lemmas.words))
    repeated = np.argsort(-uses, kind="stable")[: np.sum(uses >= LEAST_USES)]
    words = [lemmas.words[n] for n in repeated if n != BREAK]
    phrases = (phrase for phrase, count in phrase_uses.items() if count >= LEAST_USES)
    return words + sorted({*phrases, *word_pairs(lemmas, _LEAST_USES_OF_COLLOCATION, _LEAST_NPMI)})


def word_pairs(lemmas: Tokens, least_uses: int, least_npmi: float = -1) -> list[str]:
    """Adjacent words, with at least this normalised pointwise mutual information."""
    width, total = len(lemmas.words), max(int(np.count_nonzero(lemmas.numbers)), 1)
    uses = np.bincount(lemmas.numbers, minlength=width)
    adjacent = np.multiply(lemmas.numbers[:-1], width, dtype=np.int64)
    adjacent += lemmas.numbers[1:]
    pairs, together = np.unique(adjacent, return_counts=True)
    first, second = np.divmod(pairs, width)
    kept = (together >= least_uses) & (first != BREAK) & (second != BREAK)
    first, second, together = first[kept], second[kept], together[kept]
    npmi = np.log(together * total / uses[first] / uses[second]) / -np.log(together / total)
    chosen = npmi >= least_npmi
    return [
        f"{lemmas.words[a]} {lemmas.words[b]}"
        for a, b in zip(first[chosen], second[chosen], strict=True)
    ]


def corpus_stop_words(frequencies: Array, documents: int) -> Array:
    """Which terms are in most documents, like "article" and "commission" in EU law."""
    return frequencies > max(_STOP_WORD_SHARE * documents, _STOP_WORD_DOCUMENTS)
