"""Checking that a text does not clearly contradict the language that its source states."""

from functools import cache
from statistics import mean

import simplemma

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.text.languages import EU_LANGUAGES, UNDETERMINED, detect_language, identifier
from eurovoc_kg.text.lemmas import dictionary_for
from eurovoc_kg.text.words import LETTERS

_PIECE, _SHORTEST_PIECE, _PIECES = 100, 40, 12
# How far the stated language must be below the likeliest, as a share of its log-likelihood.
# Neighbours such as Czech and Slovak are about 0.11 apart, and unrelated languages 0.35.
_IN_EVERY_PIECE, _ON_AVERAGE = 0.08, 0.22
# A langcodes distance. It is wider than `same_language`: the identifier confuses bs with hr.
_TOO_CLOSE_TO_TELL = 10
# These words confirm most texts, which saves loading the identifier (about a second).
_COMMON_WORDS = {
    "de": {"der", "und", "das", "für", "wird"},
    "en": {"the", "and", "of"},
    "es": {"el", "los", "las", "y"},
    "fr": {"les", "une", "aux", "dans", "pour", "sur"},
    "it": {"della", "che", "di"},
    "nl": {"het", "een", "van"},
}


def check_language(text: str, language: str) -> None:
    """Raises InputError if the text is clearly in another language. Doubtful texts pass."""
    check_not_a_country(text, language)
    if found := _other_language(text, language):
        raise InputError(
            f"its language is given as {_named(language)}, but its text is in {_named(found)}. "
            f"Correct it, or insist with --language {language}"
        )


def check_not_a_country(text: str, language: str) -> None:
    """Raises InputError if the code is meant as a country: uk is Ukrainian, and se is Sami."""
    for meant in _languages_of_country(language):
        scores = _scores(text[:1000])
        is_likelier = scores[meant] > scores.get(language, min(scores.values()))
        if is_likelier and detect_language(text, meant) == meant:
            raise InputError(
                f"its language is given as {_named(language)}, but its text is in "
                f"{_named(meant)}. Write {meant}, and not the country's code"
            )


def _other_language(text: str, language: str) -> str:
    """The text's language, if no part of it can be in `language`; otherwise empty."""
    common = _COMMON_WORDS.get(language, set())
    for length in (400, 4000):  # An act's heading is mostly names and numbers.
        opening = text[:length].lower().split()
        if 25 * sum(map(common.__contains__, opening)) >= len(opening):
            return ""
    step = max(len(text) // _PIECES, _PIECE // 2)
    gaps = []
    for start in range(0, len(text), step):
        piece = " ".join(LETTERS.findall(text[start : start + _PIECE].lower()))
        if len(piece) < _SHORTEST_PIECE or not _codes_for(language):
            continue
        scores = _scores(piece)
        gaps.append(max(scores[x] for x in _codes_for(language)) / max(scores.values()) - 1)
        if gaps[-1] < _IN_EVERY_PIECE:
            return ""
    found = detect_language(text, language) if gaps and mean(gaps) >= _ON_AVERAGE else ""
    return found if found and found not in _codes_for(language) and _has_words(text, found) else ""


def _has_words(text: str, language: str) -> bool:
    """Whether most words are in the language's dictionary, unlike codes and Latin names."""
    if not (dictionary := dictionary_for(language)):
        return not text.isascii()
    words = LETTERS.findall(text[:1000].lower())
    return 2 * sum(simplemma.is_known(x, dictionary, low_memory=True) for x in words) > len(words)


def _scores(text: str) -> dict[str, float]:
    """The log-likelihood of each language; the best, for one that has two scripts."""
    return dict(reversed(identifier().rank(text)))


@cache
def _codes_for(language: str) -> list[str]:
    """The identifier's codes for a language; none if it does not know it."""
    import langcodes

    known = identifier().nb_classes if language != UNDETERMINED else ()
    if language in EU_LANGUAGES:
        return [language]
    return [x for x in known if langcodes.tag_distance(language, x) <= _TOO_CLOSE_TO_TELL]


@cache
def _languages_of_country(code: str) -> list[str]:
    """The EU languages of the country with this code, unless it is an EU language's own."""
    if code in EU_LANGUAGES or len(code) != 2:
        return []
    from babel.languages import get_official_languages

    official = get_official_languages("GB" if code == "uk" else code.upper(), de_facto=True)
    return [language for language in official if language in EU_LANGUAGES]


def _named(language: str) -> str:
    from babel import Locale

    name = Locale("en").languages.get(language)
    return f"{language} ({name})" if name else language
