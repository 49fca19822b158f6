"""How search reads words: figures count, and case, accents and endings do not."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from eurovoc_kg.base.folding import folded
from eurovoc_kg.text.stems import stemmer

WORD = re.compile(r"[^\W_]+")


@cache
def search_stemmer(language: str) -> Callable[[str], str]:
    stem = stemmer(language)
    return lru_cache(maxsize=1 << 18)(
        lambda word: folded(stem(word.lower()) if word.isalpha() else word)
    )
