"""Text as people type it in a hurry: without case or accents."""

import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f\u00ad]")
# Letters that Unicode does not take apart.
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
    """How many letters two words begin with alike."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
