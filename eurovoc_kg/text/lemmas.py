"""Base forms and stop words, by language."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

_DICTIONARY_NAMES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb"}
_LONGEST_WORD = 40


@cache
def lemmatizer(language: str) -> Callable[[str], str]:
    """Lower-case word to lower-case lemma. A language without a dictionary keeps its words."""
    dictionary = _DICTIONARY_NAMES.get(language, language)

    @lru_cache(maxsize=1 << 19)
    def lemma(word: str) -> str:
        if dictionary not in SUPPORTED_LANGUAGES or not word.isalpha() or len(word) > _LONGEST_WORD:
            return word
        # In full, the Polish dictionary alone takes 450 MB. The English one is small.
        found = simplemma.lemmatize(word, dictionary, low_memory=dictionary != "en").lower()
        return found if found.isalpha() else word

    return lemma


@cache
def general_stop_words(language: str) -> frozenset[str]:
    try:
        words = import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS
    except ModuleNotFoundError:
        return frozenset()
    return frozenset(words)
