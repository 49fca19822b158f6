"""Which documents mention which place."""

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.profile.place_names import Location, countries, locations


class PlaceMentions:
    """A country is mentioned wherever one of its places is."""

    def __init__(self, mentions: Array, documents: int) -> None:
        """`mentions` has the columns document, GeoNames id and count."""
        rows, geonames, counts = mentions[np.isin(mentions[:, 1], list(locations()))].T
        distinct, columns = np.unique(geonames, return_inverse=True)
        named = [locations()[geoname] for geoname in distinct.tolist()]
        wholes = [{place, countries().get(place.country, place)} for place in named]
        self.places: list[Location] = sorted(set().union(*wholes), key=lambda x: x.geoname)
        self._numbers = {place.uri: number for number, place in enumerate(self.places)}
        within = m.from_rows(
            [[self._numbers[x.uri] for x in own] for own in wholes], len(self.places)
        )
        table = m.from_cells(rows, columns, (documents, len(named)), counts) @ within
        self._documents = table.T.tocsr()

    def at(self, uri: str) -> Location | None:
        return self.places[self._numbers[uri]] if uri in self._numbers else None

    def having(self, uri: str) -> Array:
        """Which documents mention a place."""
        own = [self._numbers[uri]] if uri in self._numbers else []
        return m.column_counts(self._documents[own]) > 0

    def rows(self, uri: str) -> list[int]:
        """The documents that mention a place, those that do so most first."""
        ranked = m.ranked_row(self._documents, self._numbers[uri]) if uri in self._numbers else []
        return [row for row, _ in ranked]

    def counts(self, is_chosen: Array) -> list[int]:
        """For each place, how many of the chosen documents mention it."""
        return (m.binary(self._documents) @ is_chosen.astype(np.float32)).astype(int).tolist()
