"""Removing invisible characters, which would otherwise cut a word in two."""

import re

# The soft hyphen, the word and grapheme joiners, the byte order mark, and marks of direction.
_ALWAYS = "\xad\u2060\u034f\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# These have a meaning in Arabic, Indic and Thai writing and in emoji, but not in Europe's scripts.
_ZERO_WIDTH = "\u200b\u200c\u200d"
INSIDE_WORDS = "\xad\u2060"
"""The invisible characters that never separate words, in any script."""

_FOUND = re.compile(
    f"\xad\n(?=\\w)|[{_ALWAYS}]|(?<![\u0590-\u1dff\u2600-\U0010ffff])[{_ZERO_WIDTH}]"
)


def without_invisible(text: str) -> str:
    """The text without them. A word split by a soft hyphen at a line's end is joined again."""
    # These checks are many times faster than the pattern.
    if text.isascii() or not any(character in text for character in _ALWAYS + _ZERO_WIDTH):
        return text
    return _FOUND.sub("", text)
