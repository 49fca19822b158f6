"""Base forms and stop words, by language."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path

from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.text.dictionaries import dictionary_named

_SERBO_CROATIAN = ("bs", "hr", "sr")
_LONGEST_WORD = 40


@cache
def dictionary_for(language: str) -> str | None:
    """The name of simplemma's dictionary for a language, if it has one."""
    if language in SUPPORTED_LANGUAGES:
        return language
    return "hbs" if language in _SERBO_CROATIAN else closest(language, SUPPORTED_LANGUAGES)


@cache
def lemmatizer(language: str) -> Callable[[str], str]:
    """A function from a lower-case word to its lemma. Without a dictionary, the word is kept."""
    dictionary = dictionary_for(language)

    @lru_cache(maxsize=1 << 19)
    def lemma(word: str) -> str:
        if not dictionary or not word.isalpha() or len(word) > _LONGEST_WORD:
            return word
        found = dictionary_named(dictionary).lemma(word).lower()
        return found if found.isalpha() else word

    return lemma


@cache
def general_stop_words(language: str) -> frozenset[str]:
    listed = "nb" if language in ("nn", "no") else language  # That list has both standards.
    # The list is read by itself, as importing a language of spaCy takes seconds.
    file = Path(str(distribution("spacy").locate_file(f"spacy/lang/{listed}/stop_words.py")))
    return frozenset(run_path(str(file))["STOP_WORDS"] if file.is_file() else ())
