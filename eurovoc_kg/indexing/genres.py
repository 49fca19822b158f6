"""The descriptors of EuroVoc that say what kind of text something is, or whose."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# With their narrower terms: EU act, parliamentary question, legislative initiative, regulation.
_FORMS = "5258 2876 1438 3099"
# Law, report, amendment, opinion, resolution, proposal, press release and the like.
_OTHER_FORMS = "1481 1697 1699 1589 2158 2891 486 493 2895 489 31 1558 3703 4449 5867 2809"
_MINISTER_AND_MINISTRY = "1939 5116"
# Government, parliament, its chambers and members, and the EU's institutions.
_AUTHORS = "1172 2246 2242 2244 5379 425 5377 5378 114 2243 4038 5343 6054 5508"
# The microthesauri of EU institutions, EU law, European construction and sources of law.
_FORMALITIES = "100174 100175 100176 100178"
_EURO = "665"
_EUROPEAN_UNION = "100144"
_NAMES_THE_EU = re.compile(r"\b(?:E[CPU]|European)\b")


@lru_cache(maxsize=2)
def genres(thesaurus: Thesaurus) -> Array:
    """Which descriptors name a text's form or author, such as "written question" or "minister"."""
    return forms(thesaurus) | _listed(thesaurus, f"{_MINISTER_AND_MINISTRY} {_AUTHORS}")


def forms(thesaurus: Thesaurus) -> Array:
    return thesaurus.subtrees(_numbers(thesaurus, _FORMS)) | _listed(thesaurus, _OTHER_FORMS)


@lru_cache(maxsize=2)
def ministries(thesaurus: Thesaurus) -> Array:
    return _listed(thesaurus, _MINISTER_AND_MINISTRY)


@lru_cache(maxsize=2)
def formalities(thesaurus: Thesaurus) -> Array:
    """Which descriptors are about law-making. Every act names some, and few are about them."""
    return thesaurus.subtrees(_numbers(thesaurus, _FORMALITIES))


@lru_cache(maxsize=2)
def eu_affairs(thesaurus: Thesaurus) -> Array:
    """Which descriptors apply only to the EU, such as "import (EU)" or "Cohesion Fund"."""
    domain = thesaurus.subtrees(_numbers(thesaurus, _EUROPEAN_UNION))
    named = [bool(_NAMES_THE_EU.search(name)) for name in all_names(thesaurus, "en")]
    return domain | (np.array(named, dtype=bool) & domain.any())


@lru_cache(maxsize=2)
def all_names(thesaurus: Thesaurus, language: str) -> list[str]:
    """The label to show for each concept."""
    return [thesaurus.label(concept, language) for concept in range(len(thesaurus))]


@lru_cache(maxsize=2)
def currencies(thesaurus: Thesaurus) -> Array:
    return _listed(thesaurus, _EURO)


def _listed(thesaurus: Thesaurus, ids: str) -> Array:
    return np.isin(np.arange(len(thesaurus)), list(_numbers(thesaurus, ids)))


def _numbers(thesaurus: Thesaurus, ids: str) -> Iterable[int]:
    iris = (f"http://eurovoc.europa.eu/{id}" for id in ids.split())
    return (thesaurus.numbers[iri] for iri in iris if iri in thesaurus.numbers)
