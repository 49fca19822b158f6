"""Simplemma's dictionaries, kept in a form that is quick to open."""

import threading
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import simplemma
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy, DictionaryLookupStrategy
from simplemma.strategies.dictionaries.dictionary_factory import _read_decompressed
from simplemma.strategies.dictionaries.stream_dictionary_factory import StreamMap
from simplemma.utils import normalize_token

from eurovoc_kg.base.tables import kept_tables
from eurovoc_kg.text.word_table import WordTable


class Dictionary:
    def __init__(self, name: str) -> None:
        self._name = name
        self._lemmas: Mapping[str, str]
        if name == "en":
            unpack = partial(DefaultDictionaryFactory().get_dictionary, name)
            self._lemmas = WordTable("simplemma", name, unpack)
        else:  # Unpacked, the Polish dictionary alone takes 450 MB.
            self._lemmas = _IndexedStream(name)
        strategy = DefaultStrategy(dictionary_factory=self)
        self._search = simplemma.Lemmatizer(cache_max_size=0, lemmatization_strategy=strategy)

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        return self._lemmas

    def has(self, word: str) -> bool:
        lookup = DictionaryLookupStrategy(self)
        return lookup.get_lemma(normalize_token(word), self._name) is not None

    def lemma(self, word: str) -> str:
        listed = self._name == "en" and self._lemmas.get(word)
        return listed or self._search.lemmatize(word, self._name)


_opened, _opening = cache(Dictionary), threading.Lock()


@cache  # It is asked for each word, and so must not wait for the lock again.
def dictionary_named(name: str) -> Dictionary:
    """It is opened once, however many threads ask for it."""
    with _opening:
        return _opened(name)


class _IndexedStream(StreamMap):
    """Simplemma reads a whole dictionary to index it, which takes seconds. This keeps the index.

    It sets the library's own fields, so it relies on the one release that we require.
    """

    def __init__(self, name: str) -> None:
        def index() -> dict[str, Any]:
            own = StreamMap(name)
            blocks = zip(own._firsts, own._blocks, strict=True)
            return {
                "header": [own._rev, own._count, own._pos],
                "blocks": [[x.hex(), at, key.hex(), value.hex()] for x, (at, key, value) in blocks],
            }

        tables = kept_tables("simplemma-index", [simplemma.__version__, name], index)
        self._data, raw = _read_decompressed(name), bytes.fromhex
        self._rev, self._count, self._pos = tables["header"]
        self._firsts = [raw(block[0]) for block in tables["blocks"]]
        self._blocks = [(at, raw(key), raw(value)) for _, at, key, value in tables["blocks"]]
