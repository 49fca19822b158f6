"""Signals from a descriptor's use and relations, and from the size of the document."""

from dataclasses import dataclass

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.indexing.genres import genres
from eurovoc_kg.indexing.part import Candidates, Evidence, IndexerPart, PartInput, Signals

_LIKELY_SUBJECTS = 15


@dataclass(frozen=True)
class ContextSignals(IndexerPart):
    name = "context"

    def evidence(self, batch: PartInput) -> Evidence:
        thesaurus, usage = batch.thesaurus, batch.usage
        broader, fields = thesaurus.links("broader"), thesaurus.links("microthesauri")
        # A descriptor is likelier if it is related to, or often used with, other likely subjects.
        both = batch.earlier["tree"].scores + batch.earlier["neighbours"].scores
        likely = m.top_cells(both / 2, _LIKELY_SUBJECTS)
        shares = m.row_shares(likely)

        def signals(found: Candidates) -> Signals:
            rows, concepts, at = found.rows, found.concepts, found.at
            parents = np.diff(broader.indptr)[concepts]
            same_field = (shares @ fields)[rows].multiply(fields[concepts]).tocsr()
            return {
                "companions": np.sqrt(at(shares @ usage.companions)),
                "narrower": at(likely @ broader),
                "broader": at(likely @ broader.T),
                "siblings": at(likely @ broader @ broader.T) - at(likely) * parents,
                "related": at(likely @ thesaurus.links("related")),
                "microthesaurus": m.sums(same_field, axis=1),
                "children": np.log1p(m.column_counts(broader))[concepts],
                "is_top": parents == 0,
                "is_place": thesaurus.places[concepts],
                "is_genre": genres(thesaurus)[concepts],
                "length": np.log(batch.features.lengths)[rows],
                "titled": batch.features.titled[rows],
                **{name: values[concepts] for name, values in usage.signals.items()},
            }

        return Evidence(signals)
