"""Whether a word is a form of a noun. It needs no dictionary, which would take seconds to load."""

import re

from eurovoc_kg.base.folding import folded, shared_start

# Where nouns inflect little, the endings can be listed: what is taken off, ">", what is added.
_CHANGES = {
    "ca": r">e?s|a>es|>[no]s|ca>ques",
    "de": r">(e[mnrs]?|ern|[ns]|nen|sen?)|u[ms]>en|[ao]>en",
    "es": r">e?s|z>ces",
    "fr": r">[sx]|i?l>ux",
    "it": r"[aeo]>h?i|a>h?e|o>|ia>e",
    "nl": r">(.?en|[ns]|eren)|[aeou].>.en|[fs]>[vz]en|id>den|um>a|us>i",
    "pt": r">e?s|a?o>o?es|l>is|m>ns",
}
_PATTERNS = {language: re.compile(changes) for language, changes in _CHANGES.items()}
# Elsewhere, an ending replaces at most this many letters of the base form.
_LONGEST_ENDING = 2
_SHORTEST_ROOT = 3
_SHORT_WORD = 4


def is_inflection(word: str, noun: str, language: str) -> bool:
    """For two lower-case words with the same stem: whether they differ only in number or case.

    A word may be typed without its accents.
    """
    if word == noun:
        return True
    if language == "en":  # Its stems are lemmas, which leaves only the forms of verbs.
        return not any(x.endswith(("ing", "ed")) for x in (word, noun))
    plain, base = folded(word), folded(noun)
    shared = shared_start(plain, base)
    if shared == len(plain) < len(base) and shared <= _SHORT_WORD:
        return False
    if language not in _PATTERNS:
        return shared >= max(len(base) - _LONGEST_ENDING, _SHORTEST_ROOT)
    # A German plural may add an umlaut, but never loses one.
    marked, other = (noun, word) if language == "de" else (word[:shared], noun)
    if any(not letter.isascii() and letter not in other + "ß" for letter in marked):
        return False
    # Some labels are plurals, so the change may go either way.
    changes = (f"{base[shared:]}>{plain[shared:]}", f"{plain[shared:]}>{base[shared:]}")
    ways = changes[:1] if language == "it" else changes
    return plain == base or any(map(_PATTERNS[language].fullmatch, ways))
