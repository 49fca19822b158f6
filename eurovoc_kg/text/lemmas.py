"""Base forms and stop words, by language."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path

import simplemma
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.text.word_table import WordTable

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
        if dictionary == "en":
            found = _english().lemma(word).lower()
        else:  # In full, the Polish dictionary alone takes 450 MB.
            found = simplemma.lemmatize(word, dictionary, low_memory=True).lower()
        return found if found.isalpha() else word

    return lemma


class _English:
    """Lemmas from simplemma's English dictionary, which is not unpacked for each start."""

    def __init__(self) -> None:
        unpack = partial(DefaultDictionaryFactory().get_dictionary, "en")
        self._lemmas = WordTable("simplemma", "en", unpack)
        strategy = DefaultStrategy(dictionary_factory=self)
        self._search = simplemma.Lemmatizer(cache_max_size=0, lemmatization_strategy=strategy)

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        return self._lemmas

    def lemma(self, word: str) -> str:
        return self._lemmas.get(word) or self._search.lemmatize(word, "en")


_english = cache(_English)


@cache
def general_stop_words(language: str) -> frozenset[str]:
    listed = "nb" if language in ("nn", "no") else language  # That list has both standards.
    # The list is read by itself, as importing a language of spaCy takes seconds.
    file = Path(str(distribution("spacy").locate_file(f"spacy/lang/{listed}/stop_words.py")))
    return frozenset(run_path(str(file))["STOP_WORDS"] if file.is_file() else ())
