"""The author that a text itself names."""

import re

_BY = {
    "da": "af", "de": "von", "en": "by", "es": "por", "fr": "par", "it": "di", "nl": "door",
    "pl": "przez", "pt": "por", "sv": "av",
}  # fmt: skip
_CAPITAL = "[A-ZÀ-ÖØ-ÞČĎĽŁŘŚŠŞȘŤȚŹŻŽΆ-ΩЀ-Я]"
_CAPITALISED = rf"{_CAPITAL}[\w'’-]+"


def author_of(text: str, language: str) -> str:
    """The name in a byline, or the body that enacts an act; empty if the text gives neither."""
    lines = [line.strip() for line in text.splitlines() if line.strip()][:40]
    for line in lines:
        if line.isupper() and line.endswith(",") and not any(map(str.isdigit, line)):
            return line.removesuffix(",")
    name = rf"(?:{_CAPITALISED} ){{1,3}}{_CAPITALISED}"
    byline = rf"(?:^|\d )(?i:{_BY.get(language, 'by')}) ({name})(?= [(–-]|,|$)"
    found = (re.search(byline, line) for line in lines[:4])
    return next((match[1] for match in found if match), "")
