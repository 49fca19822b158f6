"""What general language says of a word: how frequent it is, and whether it is only a name."""

from functools import cache, lru_cache

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

_SERBO_CROATIAN = ("bs", "hr", "sr")


@lru_cache(maxsize=1 << 16)
def is_common_word(word: str, language: str) -> bool:
    """Whether a dictionary has it in lower case. German nouns count too, and so do its names."""
    dictionary = "hbs" if language in _SERBO_CROATIAN else language
    lower = word.lower()
    if dictionary not in SUPPORTED_LANGUAGES or not simplemma.is_known(
        lower, dictionary, low_memory=True
    ):
        return False
    return language == "de" or simplemma.lemmatize(lower, dictionary, low_memory=True).islower()


@cache
def general_frequencies(language: str) -> dict[str, float]:
    """Each case-folded word's share of running text; empty for a language without a list."""
    import wordfreq

    listed = "sh" if language in _SERBO_CROATIAN else language
    return wordfreq.get_frequency_dict(listed) if listed in wordfreq.available_languages() else {}
