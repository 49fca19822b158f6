"""How the documents that a search found divide by subject, place, language and year."""

from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.thesaurus.thesaurus import Kind, Thesaurus

_MOST_VALUES = 20


class FacetValue(NamedTuple):
    value: str
    """What to search with: a concept's IRI, a country's code, a language's code or a year."""
    label: str
    documents: int
    """How many of the hits are left when the search also asks for this value."""


def concept_facets(
    subjects: Sparse, thesaurus: Thesaurus, required: list[int], language: str
) -> dict[str, list[FacetValue]]:
    """The hits' fields and descriptors. `subjects` has a row for each hit."""
    counts = m.column_counts(m.binary(subjects + subjects @ thesaurus.above))
    domains = _domains_of_parts(thesaurus)
    # A concept above a required one cannot narrow the search.
    implied = np.union1d((thesaurus.above + domains)[required].indices, required).astype(int)
    counts[implied] = 0
    is_inside = m.sums(domains[:, implied], axis=1) > 0
    is_domain, is_part = thesaurus.kinds == Kind.DOMAIN, thesaurus.kinds == Kind.MICROTHESAURUS
    is_field = is_domain | (is_part & (is_inside | ~is_domain.any()))

    def values(worth: Array) -> list[FacetValue]:
        best = [x for x in np.argsort(-worth, kind="stable")[:_MOST_VALUES].tolist() if worth[x]]
        named = ((thesaurus.iris[x], thesaurus.label(x, language), int(counts[x])) for x in best)
        return commonest([FacetValue(*x) for x in named])

    # Chosen by their own use, or else the list would have only top terms.
    used = m.column_counts(subjects) * thesaurus.live * (counts > 0)
    return {"descriptor": values(used), "field": values(counts * is_field)}


def _domains_of_parts(thesaurus: Thesaurus) -> Sparse:
    """A microthesaurus's row holds the domain that all of its descriptors are in."""
    parts = thesaurus.links("microthesauri")
    shared = (parts.T @ thesaurus.links("domains")).tocsr()
    return m.with_values(shared, shared.data == m.column_counts(parts)[m.cell_rows(shared)])


def year_facet(dates: Array) -> list[FacetValue]:
    years, counts = np.unique(dates[dates != ""].astype("U4"), return_counts=True)
    return [FacetValue(x, x, n) for x, n in zip(years.tolist(), counts.tolist(), strict=True)]


def commonest(values: list[FacetValue], limit: int = _MOST_VALUES) -> list[FacetValue]:
    found = (value for value in values if value.documents)
    return sorted(found, key=lambda x: (-x.documents, x.label))[:limit]
