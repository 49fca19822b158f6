"""How frequent a word is in everyday language, and whether it is only a name."""

from collections.abc import Callable
from functools import cache, lru_cache

from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.text.dictionaries import dictionary_named
from eurovoc_kg.text.lemmas import dictionary_for
from eurovoc_kg.text.word_table import WordTable


@lru_cache(maxsize=1 << 16)
def is_common_word(word: str, language: str) -> bool:
    """Whether the dictionary has the word in lower case. For German, in any case."""
    dictionary, lower = dictionary_for(language), word.lower()
    if not dictionary or not dictionary_named(dictionary).has(lower):
        return False
    return language == "de" or dictionary_named(dictionary).lemma(lower).islower()


@cache
def general_frequency(language: str) -> Callable[[str], float]:
    """A function that looks a word up in `general_frequencies` without loading them all."""
    table = WordTable("wordfreq", language, lambda: general_frequencies(language))
    return lambda word: float(table.get(word, 0))


@cache
def general_frequencies(language: str) -> dict[str, float]:
    """Each case-folded word's share of running text; empty for a language without a list."""
    import wordfreq

    listed = closest(language, wordfreq.available_languages())
    return wordfreq.get_frequency_dict(listed) if listed else {}
