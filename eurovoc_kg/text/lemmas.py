"""Base forms and stop words, by language."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path
from typing import Any
from zlib import crc32

import numpy as np
import simplemma
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import (
    SUPPORTED_LANGUAGES,
    DecodedStrMapping,
)

from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.base.tables import kept_tables

_SERBO_CROATIAN = ("bs", "hr", "sr")
_LONGEST_WORD = 40
_BUCKETS = 1 << 15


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
            found = _english().lemmatize(word, dictionary).lower()
        else:  # In full, the Polish dictionary alone takes 450 MB.
            found = simplemma.lemmatize(word, dictionary, low_memory=True).lower()
        return found if found.isalpha() else word

    return lemma


@cache
def _english() -> simplemma.Lemmatizer:
    strategy = DefaultStrategy(dictionary_factory=_KeptDictionary("en"))
    return simplemma.Lemmatizer(cache_max_size=0, lemmatization_strategy=strategy)


class _KeptDictionary(DecodedStrMapping):
    """One of simplemma's dictionaries, as lines in buckets by hash. It needs no unpacking."""

    def __init__(self, language: str) -> None:
        def in_buckets() -> dict[str, Any]:
            buckets = [bytearray() for _ in range(_BUCKETS)]
            for form, lemma in DefaultDictionaryFactory().get_dictionary(language).items():
                buckets[crc32(form.encode()) % _BUCKETS] += f"\n{form}\t{lemma}".encode()
            lines = np.frombuffer(b"".join(buckets), np.uint8)
            return {"lines": lines, "starts": np.cumsum([0, *map(len, buckets)])}

        tables = kept_tables("lemmas", [language, simplemma.__version__, f"{_BUCKETS}"], in_buckets)
        self._lines, self._starts = tables["lines"].tobytes(), tables["starts"].tolist()

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        return self

    def _lookup(self, key: str) -> str | None:
        form = key.encode()
        bucket = crc32(form) % _BUCKETS
        lines = self._lines[self._starts[bucket] : self._starts[bucket + 1]]
        return lines.partition(b"\n%b\t" % form)[2].partition(b"\n")[0].decode() or None

    def __iter__(self) -> Iterator[str]:
        return (line.partition("\t")[0] for line in self._lines.decode().split("\n")[1:])

    def __len__(self) -> int:
        return int(self._lines.count(b"\n"))


@cache
def general_stop_words(language: str) -> frozenset[str]:
    listed = "nb" if language in ("nn", "no") else language  # That list has both standards.
    # The list is read by itself, as importing a language of spaCy takes seconds.
    file = Path(str(distribution("spacy").locate_file(f"spacy/lang/{listed}/stop_words.py")))
    return frozenset(run_path(str(file))["STOP_WORDS"] if file.is_file() else ())
