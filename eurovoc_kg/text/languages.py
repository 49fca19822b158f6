"""Language codes, and the language of a text."""

from functools import cache
from typing import Any

from eurovoc_kg.errors import InputError

UNDETERMINED = "und"
_SAMPLE = 600


@cache
def language_code(written: str) -> str:
    """The short code for any standard spelling: EN, en-GB, eng and ENG are all en."""
    import langcodes

    tag = written.strip().replace("_", "-")
    if not langcodes.tag_is_valid(tag):
        raise InputError(f"{written!r} is not a language code such as en, fr or deu.")
    return langcodes.Language.get(tag).language or UNDETERMINED


def detect_language(text: str) -> str:
    if not any(character.isalpha() for character in text):
        return UNDETERMINED
    # The start and the middle: either alone may be a cover note or a table.
    middle = max(len(text) // 2, _SAMPLE)
    return str(_identifier().classify(f"{text[:_SAMPLE]} {text[middle : middle + _SAMPLE]}")[0])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
