"""Finding documents and concepts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.errors import InputError, check_limit
from eurovoc_kg.base.language_tags import matching, same_language
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.graph.contents import Contents, cached, cached_by
from eurovoc_kg.graph.document_subjects import document_subjects
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.maps.data import PlaceMap
from eurovoc_kg.maps.mentions import PlaceMentions
from eurovoc_kg.maps.places import mapped_places
from eurovoc_kg.profile.place_names import Location, place_label, place_named
from eurovoc_kg.search.concepts import ConceptFinder, ConceptHit
from eurovoc_kg.search.engine import Hits, Search
from eurovoc_kg.search.facets import FacetValue, commonest, concept_facets, year_facet
from eurovoc_kg.search.index import SearchIndex
from eurovoc_kg.search.ranking import parse
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.sources.lists import several
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.house_rules import HOUSE_RULES, house_lookup
from eurovoc_kg.steps.positions import in_cluster
from eurovoc_kg.steps.search import search_index
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED


def search(
    session: Session,
    text: str,
    concepts: Sequence[str],
    language: str | None,
    period: tuple[str | int | None, str | int | None],
    place: str | Sequence[str] | None,
    limit: int,
    offset: int,
    label_language: str | None,
    *,
    cluster: int | None = None,
    assigned_only: bool = False,
    newest_first: bool = False,
    facets: bool = False,
) -> Hits:
    if limit < 1 or offset < 0:
        raise InputError("The limit must be at least 1, and the offset at least 0.")
    clauses = parse(text)
    is_filtered = concepts or language or any(period) or place or cluster is not None
    if not (clauses or is_filtered or (facets and not text.strip())):
        raise InputError("Give words to search for, a concept, or a filter.")
    shown = session.read().label_language(label_language)
    since, until = _bound(period[0], "since"), _bound(period[1], "until")
    required = [session.read().lookup.one(written) for written in several(concepts)]
    session.read().require("documents")
    contents = session.read_indexed()
    index = search_index(contents)
    allowed = _in_period(index.dates, since, until)
    if language:
        allowed &= _in_language(index, language_code(language))
    for written in several(place or ()):
        allowed &= _mentions(contents).having(_place(contents, written).uri)
    if cluster is not None:
        allowed &= in_cluster(contents, cluster)
    # Quotation marks ask for the very words.
    plain = " ".join(word for word in text.split() if not word.startswith("-"))
    named = [] if set(text) & set('"“„«') else _finder(contents).named(plain)
    pinned = list(contents.versions.get(document_id(text), {}).values())

    def subjects() -> Sparse:
        return contents.subjects if assigned_only else document_subjects(contents)

    found = Search(index, contents.thesaurus, subjects, clauses, named, required, allowed, pinned)
    hits = found.page(offset, limit, newest_first, shown or None)
    return replace(hits, facets=_facets(contents, found, shown or "en")) if facets else hits


def _facets(contents: Contents, found: Search, shown: str) -> dict[str, list[FacetValue]]:
    index, is_hit, mentions = found.index, found.is_hit, _mentions(contents)
    subjects = found.subjects()[np.flatnonzero(is_hit)]
    states = [
        FacetValue(place.country, place_label(place, shown), count)
        for place, count in zip(mentions.places, mentions.counts(is_hit), strict=True)
        if place.is_country
    ]
    languages = [
        FacetValue(x, x, int(is_hit[_in_language(index, x)].sum())) for x in index.languages
    ]
    return {
        **concept_facets(subjects, found.thesaurus, found.required, shown),
        "year": year_facet(index.dates[is_hit]),
        "language": commonest(languages, len(languages)),
        "place": commonest(states),
    }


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
    rows = {place.uri: _mentions(contents).rows(place.uri) for place in places}
    listed = {row: (*keys[row], titles[row]) for row in sorted(set().union(*rows.values()))}
    return PlaceMap(places, len(keys), {x: [listed[n] for n in own] for x, own in rows.items()})


@cached_by("structure", HOUSE_RULES.layer)
def _finder(contents: Contents) -> ConceptFinder:
    held = (contents.state.layers.get(name) for name in ("structure", HOUSE_RULES.layer))
    return ConceptFinder(house_lookup(contents), digest_of([x and x.files for x in held]))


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


def _in_language(index: SearchIndex, language: str) -> Array:
    found = np.zeros(len(index), dtype=bool)
    for code in matching(language, index.languages):
        for shard in index.in_language(code):
            found[shard.rows] = True
    return found


@cached
def _mentions(contents: Contents) -> PlaceMentions:
    index = search_index(contents)
    return PlaceMentions(index.places, len(index))


def _place(contents: Contents, written: str) -> Location:
    """A place by its name or code or, if a document mentions it, by its IRI."""
    if place := _mentions(contents).at(written) or place_named(written):
        return place
    raise InputError(f"{written!r} is not a country, a country code or a place that is known.")


def place_name(contents: Contents, written: str, language: str) -> str:
    """The name of the place that is meant, or else what was written."""
    try:
        place = _place(contents, written)
    except InputError:
        return written
    return place_label(place, language)
