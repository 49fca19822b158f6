"""Finding documents and concepts."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.errors import InputError, check_limit
from eurovoc_kg.base.language_tags import matching, same_language
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.graph.contents import Contents, cached_by
from eurovoc_kg.maps.data import PlaceMap
from eurovoc_kg.maps.places import mapped_places
from eurovoc_kg.profile.place_names import locations, place_named
from eurovoc_kg.search.concepts import ConceptFinder, ConceptHit
from eurovoc_kg.search.engine import Hits, Search
from eurovoc_kg.search.index import SearchIndex
from eurovoc_kg.search.ranking import parse
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.sources.lists import several
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.house_rules import HOUSE_RULES, house_lookup
from eurovoc_kg.steps.search import document_subjects, search_index
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED


def search(
    session: Session,
    text: str,
    concepts: Sequence[str],
    language: str | None,
    period: tuple[str | int | None, str | int | None],
    place: str | None,
    limit: int,
    offset: int,
    label_language: str | None,
) -> Hits:
    if limit < 1 or offset < 0:
        raise InputError("The limit must be at least 1, and the offset at least 0.")
    clauses = parse(text)
    if not (clauses or concepts or language or any(period) or place):
        raise InputError("Give words to search for, a concept, or a filter.")
    shown = session.read().label_language(label_language)
    since, until = _bound(period[0], "since"), _bound(period[1], "until")
    required = [session.read().lookup.one(written) for written in several(concepts)]
    session.read().require("documents")
    contents = session.read_indexed()
    index = search_index(contents)
    allowed = _in_period(index.dates, since, until)
    if language:
        in_language = np.zeros_like(allowed)
        for code in matching(language_code(language), index.languages):
            for shelf in index.in_language(code):
                in_language[shelf.rows] = True
        allowed &= in_language
    if place:
        allowed &= _mentioning(index, place)
    # Quotation marks ask for the very words.
    plain = " ".join(word for word in text.split() if not word.startswith("-"))
    named = [] if set(text) & set('"“„«') else _finder(contents).named(plain)
    pinned = list(contents.versions.get(document_id(text), {}).values())
    subjects = partial(document_subjects, contents)
    found = Search(index, contents.thesaurus, subjects, clauses, named, required, allowed, pinned)
    return found.page(offset, limit, shown or None)


def concepts(
    contents: Contents, text: str, language: str | None, label_language: str | None, limit: int
) -> list[ConceptHit]:
    check_limit(limit)
    shown = contents.label_language(label_language) or None
    searched = contents.thesaurus.languages
    if language:
        contents.label_language(language)
        searched = [*matching(language_code(language), searched), UNTAGGED]
    ordered = sorted(searched, key=lambda x: not same_language(x, shown or "en"))
    return _finder(contents).find(text, ordered, shown, limit)


def place_map(session: Session, label_language: str | None) -> PlaceMap:
    shown = session.read().label_language(label_language, "en")
    session.read().require("documents")
    contents = session.read_indexed()
    keys, titles = list(contents.fingerprints), contents.titles
    places = mapped_places(search_index(contents).places, lambda x: (*keys[x], titles[x]), shown)
    return PlaceMap(places, len(keys))


@cached_by("structure", HOUSE_RULES.layer)
def _finder(contents: Contents) -> ConceptFinder:
    return ConceptFinder(house_lookup(contents))


def _bound(written: str | int | None, name: str) -> str:
    try:
        return iso_date(str(written or "").strip())
    except InputError as error:
        raise InputError(
            f"--{name} takes a year, month or day, such as 2019, 2019-05 or 2019-05-31, "
            f"not {written!r}."
        ) from error


def _in_period(dates: Array, since: str, until: str) -> Array:
    """A document dated only by its year is in every period that touches that year."""
    if since and until and since > until + "~":
        raise InputError(f"The period from {since} to {until} ends before it begins.")
    if not since and not until:
        return np.ones(len(dates), dtype=bool)
    return (dates != "") & (np.char.add(dates, "~") >= since) & (dates <= until + "~")


def _mentioning(index: SearchIndex, written: str) -> Array:
    """A country is mentioned wherever one of its cities is."""
    place = place_named(written)
    if not place:
        raise InputError(f"{written!r} is not a country, a country code or a city that is known.")
    rows, mentioned, _ = index.places.T
    distinct = np.unique(mentioned).tolist()
    within = [x for x in distinct if x in locations() and locations()[x].country == place.country]
    meant = within if place.is_country else [place.geoname]
    return np.bincount(rows[np.isin(mentioned, meant)], minlength=len(index)) > 0
