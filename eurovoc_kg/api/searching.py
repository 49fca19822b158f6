"""Finding documents and concepts."""

from collections.abc import Sequence

import numpy as np

from eurovoc_kg.api.resources import Resourceful, Resources
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import matching, same_language
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.profile.place_names import locations, place_named
from eurovoc_kg.search.concepts import ConceptHit
from eurovoc_kg.search.engine import Hits, Search
from eurovoc_kg.search.ranking import parse
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED


class Searching(Resourceful):
    def search(
        self,
        text: str = "",
        *,
        concepts: Sequence[str] = (),
        language: str | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        place: str | None = None,
        limit: int = 10,
        offset: int = 0,
        label_language: str | None = None,
    ) -> Hits:
        """Documents with these words, about all these concepts or their narrower terms.

        A `text` that is a descriptor's label, in any language, also finds the documents about it.
        `language` is that of the documents, and `place` a country or a city that they mention.
        """
        if limit < 1 or offset < 0:
            raise InputError("The limit must be at least 1, and the offset at least 0.")
        clauses = parse(text)
        if not (clauses or concepts or language or since or until or place):
            raise InputError("Give words to search for, a concept, or a filter.")
        shown = label_language and self.label_language(label_language)
        period = _bound(since, "since"), _bound(until, "until")
        wanted = [concepts] if isinstance(concepts, str) else concepts
        required = [self._resources().concept(written) for written in wanted]
        self._reading().require("documents")
        resources = self._resources(indexed=True)
        allowed = _in_period(resources.index.dates, *period)
        if language:
            in_language = np.zeros_like(allowed)
            for code in matching(language_code(language), resources.index.languages):
                for shelf in resources.index.in_language(code):
                    in_language[shelf.rows] = True
            allowed &= in_language
        if place:
            allowed &= _mentioning(resources, place)
        # Quotation marks ask for the very words.
        plain = " ".join(word for word in text.split() if not word.startswith("-"))
        named = [] if set(text) & set('"“„«') else resources.concepts.named(plain)
        pinned = list(resources.versions.get(document_id(text), {}).values())
        thesaurus = resources.inputs.thesaurus
        search = Search(
            resources.index,
            thesaurus,
            lambda: resources.subjects,
            clauses,
            named,
            required,
            allowed,
            pinned,
        )
        return search.page(offset, limit, shown)

    def concepts(
        self,
        text: str,
        *,
        language: str | None = None,
        label_language: str | None = None,
        limit: int = 10,
    ) -> list[ConceptHit]:
        """Concepts by a label or part of one, an id or an IRI. Exact matches come first.

        `language` limits the labels searched. Labels are shown in the language that matched.
        """
        if limit < 1:
            raise InputError("The limit must be at least 1.")
        shown = label_language and self.label_language(label_language)
        searched = self.thesaurus.languages
        if language:
            self.label_language(language)
            searched = [*matching(language_code(language), searched), UNTAGGED]
        ordered = sorted(searched, key=lambda x: not same_language(x, shown or "en"))
        return self._resources().concepts.find(text, ordered, shown, limit)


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


def _mentioning(resources: Resources, written: str) -> Array:
    """A country is mentioned wherever one of its cities is."""
    place = place_named(written)
    if not place:
        raise InputError(f"{written!r} is not a country, a country code or a city that is known.")
    rows, mentioned, _ = resources.index.places.T
    distinct = np.unique(mentioned).tolist()
    within = [x for x in distinct if x in locations() and locations()[x].country == place.country]
    meant = within if place.is_country else [place.geoname]
    return np.bincount(rows[np.isin(mentioned, meant)], minlength=len(resources.index)) > 0
