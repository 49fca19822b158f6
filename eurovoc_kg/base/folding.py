"""Comparing words without regard to case or accents."""

import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f\u00ad]")
# Letters that Unicode does not decompose into a base letter and an accent.
_PLAIN = {"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}


def folded(text: str) -> str:
    plain = text.casefold()
    if plain.isascii():
        return plain
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", plain)).lower()
    for letter, replacement in _PLAIN.items():
        plain = plain.replace(letter, replacement)
    return plain


def shared_start(first: str, second: str) -> int:
    """The length of the common prefix of two words."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
