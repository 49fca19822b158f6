"""The fields of the thesaurus that a text's words point to, whatever the training documents say."""

from functools import cached_property

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.genres import all_names, eu_affairs, formalities, genres
from eurovoc_kg.indexing.part import (
    Candidates,
    Evidence,
    PartInput,
    Signals,
    ThesaurusPart,
)

_LIKELY_SUBJECTS = 30
_SHARPNESS = 1.2
_LABELS_WEIGHT, _MEANING_WEIGHT = 2, 6


class HierarchyEvidence(ThesaurusPart):
    name = "hierarchy"
    is_slow = True

    def evidence(self, batch: PartInput) -> Evidence:
        links, likely = batch.thesaurus.links, _likely(batch)
        broader, ancestors = links("broader"), m.without_diagonal(links("ancestors"))
        related = likely @ links("related")
        shares = {
            "share": likely,
            "narrower": likely @ broader,
            "below": likely @ ancestors,
            "broader": likely @ broader.T,
            "related": related,
            "related_below": related @ ancestors,
            "microthesaurus": likely @ links("microthesauri") @ links("microthesauri").T,
            "companions": likely @ batch.usage.companions,
        }
        domains, own = likely @ links("domains"), self._by_concept
        agreed = m.row_shares(batch.earlier["tree"].scores).multiply(m.binary(likely)).tocsr()

        def signals(found: Candidates) -> Signals:
            in_domain = domains[found.rows].multiply(links("domains")[found.concepts]).tocsr()
            return {
                **{name: np.sqrt(found.at(values)) for name, values in shares.items()},
                **{name: values[found.concepts] for name, values in own.items()},
                "domain": np.sqrt(m.sums(in_domain, axis=1)),
                "agreement": np.sqrt(m.sums(agreed, axis=1))[found.rows],
                "familiarity": (likely @ np.log1p(batch.usage.frequencies))[found.rows],
            }

        central = m.scale_columns(
            shares["microthesaurus"], (own["descendants"] + own["links"]) ** 2
        )
        general = m.scale_columns(related, (1 + own["descendants"]) ** 2)
        return Evidence(signals, [(likely, 25), (shares["below"], 8), (general, 6), (central, 6)])

    @cached_property
    def _by_concept(self) -> dict[str, Array]:
        thesaurus, matcher = self._space.thesaurus, self._space.matcher(self._space.pivot)
        ancestors = m.without_diagonal(thesaurus.links("ancestors"))
        names = all_names(thesaurus, self._space.pivot)
        labels = np.bincount([label.concept for label in matcher.labels], minlength=len(names))
        return {
            "descendants": np.log1p(m.column_counts(ancestors)),
            "depth": np.minimum(np.diff(ancestors.indptr), 4),
            "links": np.log1p(np.diff(thesaurus.links("related").indptr)),
            "labels": np.log1p(labels),
            "words": np.minimum([len(name.split()) for name in names], 5),
            "is_name": np.array([name != name.lower() for name in names]),
            "is_formality": formalities(thesaurus),
            "is_eu_affair": eu_affairs(thesaurus),
        }


def _likely(batch: PartInput) -> Sparse:
    """A first guess at each text's subjects, from labels alone. A row's shares add up to 1."""
    usable = batch.thesaurus.live & ~genres(batch.thesaurus)
    labels = m.relative_rows(m.scale_columns(batch.earlier["labels"].scores, usable))
    total = _LABELS_WEIGHT * labels + batch.earlier["spelling"].scores
    if meaning := batch.earlier.get("meaning"):
        cosines = meaning.scores
        lowest = 1 - m.row_maxima(m.with_values(cosines, 1 - cosines.data))[m.cell_rows(cosines)]
        total += _MEANING_WEIGHT * m.with_values(cosines, cosines.data - lowest)
    best = m.top_cells(m.scale_columns(total.tocsr(), usable), _LIKELY_SUBJECTS)
    return m.row_shares(m.with_values(best, np.exp(_SHARPNESS * best.data)))
