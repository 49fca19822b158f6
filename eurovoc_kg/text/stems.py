"""Stems for matching labels in any language, without a dictionary to load."""

import re
import threading
from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer
from anyascii import anyascii

from eurovoc_kg.base.folding import folded
from eurovoc_kg.text.lemmas import lemmatizer

_SNOWBALL = {
    "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "es": "spanish", "et": "estonian", "fi": "finnish", "fr": "french", "ga": "irish",
    "hr": "serbian", "hu": "hungarian", "it": "italian", "lt": "lithuanian", "nl": "dutch_porter",
    "nb": "norwegian", "nn": "norwegian", "no": "norwegian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
# Case endings and suffixed articles of the languages that Snowball lacks, as plain letters.
_ENDINGS = {
    "bg": r"(iyata|iyat|[aeio]+t[aeo]|'?t|ovete|ove|i?ya)?[aeiou]*",
    "lv": r"(aj)?[aeiou]*[ms]?",
    "mk": r"([aeio]+t[aeo]?|ovi)?[aeiou]*",
    "mt": r"(ijiet|iet|at)?[aeiou]*",
    "sk": r"(eho|emu|[aiy]+ch|[ay]?mi|[aeioy]+m|ov|ej)?[aeiouy]*",
    "sl": r"(ega|emu|[ai]?mi|[ai]h|[aeio]m|[eo]v)?[aeiou]*",
    "sq": r"(eve|ve|i[nt]|e[nst]|u[nt])?[aeiou]*",
}
_SHORTEST_STEM = 3


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """A function from a lower-case word to a key that its inflected forms share."""
    if language == "en":
        return lemmatizer(language)  # Its dictionary is small, and tells organ from organisation.
    snowball = Stemmer.Stemmer(_SNOWBALL[language], 0) if language in _SNOWBALL else None
    ending = re.compile(rf"(.{{{_SHORTEST_STEM},}}?){_ENDINGS.get(language, '')}")
    one_at_a_time = threading.Lock()

    @lru_cache(maxsize=1 << 18)
    def stem(word: str) -> str:
        with one_at_a_time:
            shortened = snowball.stemWord(word) if snowball else word
        plain = anyascii(shortened).lower().replace(" ", "") or word
        parts = ending.fullmatch(plain)
        return parts[1] if parts else plain

    return stem


@cache
def search_stemmer(language: str) -> Callable[[str], str]:
    """Like `stemmer`, for any `WORD`: case and accents are ignored, and digits are kept."""
    stem = stemmer(language)
    return lru_cache(maxsize=1 << 18)(lambda x: folded(stem(x.lower()) if x.isalpha() else x))
