"""A collection's mentions of places, added up by place and by country."""

from collections.abc import Callable

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.maps.data import MappedPlace
from eurovoc_kg.profile.place_names import countries, locations, place_label

_EXAMPLES = 5


def mapped_places(
    mentions: Array, describe: Callable[[int], tuple[str, str, str]], language: str
) -> list[MappedPlace]:
    """`mentions` has the columns document, GeoNames id and count."""
    known = locations()
    rows, geonames, counts = mentions[np.isin(mentions[:, 1], list(known))].T
    # A sea has no country, and stands for itself.
    around = (countries().get(known[x].country, known[x]) for x in geonames.tolist())
    states = np.array([x.geoname for x in around], dtype=int)
    is_part = states != geonames
    distinct, places = np.unique(np.append(states, geonames[is_part]), return_inverse=True)
    rows, counts = np.append(rows, rows[is_part]), np.append(counts, counts[is_part])
    table = m.from_cells(places, rows, (len(distinct), int(rows.max(initial=0)) + 1), counts)
    found = []
    for at, place in enumerate(known[geoname] for geoname in distinct.tolist()):
        uses = m.ranked_row(table, at)
        found.append(
            MappedPlace(
                uri=place.uri,
                label=place_label(place, language),
                country=place.country,
                is_country=place.is_country,
                latitude=place.latitude,
                longitude=place.longitude,
                documents=len(uses),
                mentions=int(sum(count for _, count in uses)),
                examples=[describe(row) for row, _ in uses[:_EXAMPLES]],
            )
        )
    return sorted(found, key=lambda x: (-x.documents, not x.is_country, -x.mentions, x.label))
