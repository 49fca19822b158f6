"""The IRIs that the EU's data uses for an act and for a language."""

import re
from functools import cache

from eurovoc_kg.base.document import Document
from eurovoc_kg.text.celex import act_celex
from eurovoc_kg.text.languages import UNDETERMINED

_ACT = re.compile(r"3(\d{4})([RLDH])(\d{4})")
ELI_TYPES = {"R": "reg", "L": "dir", "D": "dec", "H": "reco"}
# Since the Treaty of Lisbon, these acts have ELI types of their own and CELEX does not show it.
_LISBON = 2010
_SUBTYPES = {
    "_impl": "implement|exécution|durchführ|ejecución|esecuzione|execução|uitvoering|gennemførelse"
    "|genomförande|täytäntöönpano|wykonawcz|prováděcí|vykonávac|izvedben|provedben|végrehajtási"
    "|за изпълнение|εκτελεστικ|în aplicare|įgyvendinimo|īstenošanas|rakendus|chun feidhme",
    "_del": "d[eé]l[eé][gģ]|felhatalmazáson|делегиран|εξουσιοδ[οό]τηση|přenesené|tarmligthe",
}


def eli(document: Document) -> str | None:
    """The ELI of the act as published; None if its CELEX number and title do not determine it."""
    act = _ACT.fullmatch(document.id)
    if not act:
        return None
    year, number, kind = int(act[1]), int(act[3]), ELI_TYPES[act[2]]
    if year >= _LISBON and kind != "reco":
        # The words that name the act itself, and not those that say what it implements.
        phrases = re.split(r"[\d(]+", document.title[:200])
        own = next((x for x in phrases if act_celex(x, year, number) == document.id), None)
        if own is None:
            return None
        kind += next((x for x, words in _SUBTYPES.items() if re.search(words, own, re.I)), "")
    return f"http://data.europa.eu/eli/{kind}/{year}/{number}/oj"


@cache
def three_letters(language: str) -> str:
    """The terminological code (deu, fra): Cellar refuses the bibliographic one (ger, fre)."""
    import langcodes

    return langcodes.Language.get(language).to_alpha3()


def language_iri(language: str) -> str | None:
    if language == UNDETERMINED:
        return None
    code = three_letters(language).upper()
    return f"http://publications.europa.eu/resource/authority/language/{code}"
