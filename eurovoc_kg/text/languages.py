"""Language codes, and the language of a text."""

from functools import cache
from typing import Any

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import code_of, same_language, standard_tag
from eurovoc_kg.text.words import LETTERS

UNDETERMINED = "und"
EU_LANGUAGES = (
    *("bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "ga", "hr"),
    *("hu", "it", "lt", "lv", "mt", "nl", "pl", "pt", "ro", "sk", "sl", "sv"),
)
_SAMPLE = 400
# Priors, as log-likelihoods. They decide for a short text, and a longer one outweighs them.
_EU_PRIOR = 12.0
_EXPECTED_PRIOR = 20.0
_FEW_WORDS = 5
_CANDIDATES = 8
_WORD_WEIGHT = 3.0
# For languages without a word list, such as Maltese: they win where no list knows the words.
_ASSUMED_ZIPF = 2.5
# wordfreq can read these only with tokenizers that it does not install.
_UNSPACED = ("ja", "ko", "zh")
_IDENTIFIER_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


def language_code(written: str) -> str:
    """The short code for any standard spelling: EN, en-GB, eng, ENG and English are all en."""
    return code_of(language_tag(written))


@cache
def language_tag(written: str) -> str:
    """As `language_code`, with the region or script that is given: en_GB is en-gb."""
    import langcodes

    tag = written.strip().rpartition("/authority/language/")[2].replace("_", "-")
    if langcodes.tag_is_valid(tag):
        return UNDETERMINED if tag.lower().startswith("x-") else standard_tag(tag)
    # An existing language with a region that does not exist, as in en-EN.
    first, dash, region = tag.partition("-")
    if dash and len(first) == len(region) == 2 and langcodes.tag_is_valid(first):
        return language_code(first)
    if code := _codes_by_name().get(tag.casefold()):
        return code
    raise InputError(f"{written!r} is not a language code such as en, fr or deu.")


@cache
def _codes_by_name() -> dict[str, str]:
    """Each EU language by its name in any of them."""
    from babel import Locale

    names = [Locale(code).languages for code in EU_LANGUAGES]
    return {known[code].casefold(): code for known in names for code in EU_LANGUAGES}


def detect_language(text: str, expected: str = "") -> str:
    """`expected` is the language of the texts around this one; it wins where there is doubt."""
    if not any(character.isalpha() for character in text):
        return UNDETERMINED
    # Three places, since any one may be a cover note or a table.
    step = max(len(text) // 3, _SAMPLE)
    sample = " ".join(text[start : start + _SAMPLE] for start in (0, step, 2 * step))

    def with_priors(ranked: tuple[str, float]) -> float:
        language, score = ranked
        return (
            score
            + _EU_PRIOR * (language in EU_LANGUAGES)
            + _EXPECTED_PRIOR * same_language(language, expected)
        )

    # Tables of figures come out as zxx, "no language", and lists of learned words as Latin.
    ranked = (x for x in identifier().rank(sample) if x[0] not in ("zxx", "la"))
    scores = {x[0]: with_priors(x) for x in sorted(ranked, key=with_priors, reverse=True)}
    words = LETTERS.findall(sample)
    if len(words) > _FEW_WORDS:
        return str(next(iter(scores)))
    # A few words have too few letters for the classifier, so word frequencies are added.
    candidates = dict.fromkeys([*list(scores)[:_CANDIDATES], "en"])
    return str(max(candidates, key=lambda x: scores[x] + _WORD_WEIGHT * _familiarity(words, x)))


def _familiarity(words: list[str], language: str) -> float:
    import wordfreq

    if language not in _listed_languages():
        return _ASSUMED_ZIPF * len(words)
    return sum(wordfreq.zipf_frequency(word, language, "small") for word in words)


@cache
def _listed_languages() -> set[str]:
    import wordfreq

    return set(wordfreq.available_languages("small")).difference(_UNSPACED)


@cache
def identifier() -> Any:
    """py3langid's classifier. Its tables are kept unpacked, as unpacking takes half a second."""
    import numpy as np
    import py3langid
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    from eurovoc_kg.base.tables import kept_tables

    def unpacked() -> dict[str, Any]:
        packed = LanguageIdentifier.from_model_file(MODEL_FILE)
        return {name: np.asarray(getattr(packed, name)) for name in _IDENTIFIER_TABLES}

    tables = kept_tables("languages", [py3langid.__version__, *_IDENTIFIER_TABLES], unpacked)
    weights, priors, codes, moves, features, rows = (tables[x] for x in _IDENTIFIER_TABLES)
    return LanguageIdentifier(
        weights, priors, codes.tolist(), moves.data, features.tolist(), tk_row=rows.tolist()
    )
