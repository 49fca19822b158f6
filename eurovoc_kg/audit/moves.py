"""Proposes a parent that a descriptor is a kind of, or among whose narrower terms it belongs."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.meanings import Meanings
from eurovoc_kg.audit.proposals import Proposal, score_of, works_in_words
from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.words import WORD

_AT_ONCE = 200
# Fewer than other kinds need, since most of the evidence is in the labels.
_LEAST_SERIES = 3
# Beyond this many series, more add no certainty.
_AMPLE = 60
# Of the languages, or of a label's words.
_MOST = 0.6
# "Non-ferrous metal" is no kind of ferrous metal, nor "oil and gas" of gas.
_NOT_OF_A_KIND = frozenset(("non", "anti", "and", "or"))
# These, and the weights below, were chosen on EuroVoc's own parents and on planted ones.
_LEAST_GAIN, _LEAST_GAIN_OF_A_KIND = 3.0, 0.5
_LEAST_EVIDENCE, _LEAST_EVIDENCE_WITH_ENCODER = 8.2, 6.9
_MISPLACED = (
    "Its labels and its {works} have little in common with its present parent and the terms "
    "around it. They are like those of the new parent and its narrower terms, in another field."
)
_A_KIND = (
    "Its label names a kind of the new parent, and not of its present one. Together with its "
    "{works}, that makes it fit the new parent's narrower terms better."
)


def propose_moves(usage: ThesaurusUsage, meanings: Meanings) -> Iterator[Proposal]:
    thesaurus = usage.thesaurus
    has_parent = thesaurus.links("broader").getnnz(axis=1) > 0
    placed = np.flatnonzero(usage.distinctive & (usage.sizes >= _LEAST_SERIES) & has_parent)
    finder = _ParentFinder(usage, meanings)
    for span in m.slices(len(placed), _AT_ONCE):
        for concept, margin, parent, why in finder.moves(placed[span]):
            works = usage.works_of(concept)
            words = usage.keywords(works)
            reason = why.format(works=f"{works_in_words(usage, works)} ({', '.join(words[:3])})")
            evidence = usage.typical(works), usage.typical(usage.works_of(parent))
            yield Proposal("move", concept, parent, score_of(margin), reason, words, *evidence)


class _ParentFinder:
    """A family is a parent with its narrower terms."""

    def __init__(self, usage: ThesaurusUsage, meanings: Meanings) -> None:
        self._usage, self._meanings = usage, meanings
        self._broader = usage.thesaurus.links("broader")
        self._subtrees = (usage.thesaurus.links("ancestors").T + meanings.identity).tocsr()
        self._families = self._broader + meanings.identity
        self._family_sizes = usage.sizes @ self._families
        damping = 1 / np.sqrt(usage.sizes + 3)
        self._association = m.scale_columns(m.scale_rows(usage.cooccurrences, damping), damping)
        self._has_children = m.column_counts(self._broader) > 0
        has_domain = usage.thesaurus.links("domains").getnnz(axis=1) > 0
        self._is_top_of_domain = has_domain & (self._broader.getnnz(axis=1) == 0)

    def moves(self, concepts: Array) -> Iterator[tuple[int, float, int, str]]:
        """The concept, the margin of the evidence, the better parent, and the reason's template."""
        thesaurus, meanings = self._usage.thesaurus, self._meanings
        heads, containing = meanings.by_heads(concepts), meanings.by_containing(concepts)
        contained = meanings.by_being_contained(concepts)
        elsewhere = (meanings.domains[concepts] @ meanings.domains.T).toarray() == 0
        # "Sale" is in "sale price" only to say which price. That makes them related, and no kin.
        associated = (np.maximum(containing, contained) >= _MOST) & (heads < _MOST / 2) & elsewhere
        fit = self._fit(concepts, heads, (self._subtrees[concepts].toarray() == 0) & ~associated)
        # Not a concept that editors have linked to it, nor a narrower one than itself.
        allowed = (meanings.links + meanings.identity)[concepts].toarray() == 0
        allowed &= thesaurus.live & self._has_children & (contained < _MOST) & ~associated
        # A place has a proper name. "Republic" goes with countries, but is none.
        allowed &= ~thesaurus.places | self._is_proper_name(concepts)[:, None]
        # A region may be named after its country.
        is_kind = (heads * containing >= _MOST) & ~thesaurus.places
        # The top term of another domain is only the everyday noun: "market" in "single market".
        is_kind &= ~(elsewhere & self._is_top_of_domain)
        for row, concept in enumerate(concepts.tolist()):
            parents, offered = thesaurus.linked("broader", concept), fit[row] * allowed[row]
            present = max(parents, key=fit[row].__getitem__)
            gains = offered - fit[row, present]
            gaining = np.flatnonzero(gains >= _LEAST_GAIN_OF_A_KIND)
            ranked = gaining[np.argsort(-gains[gaining], kind="stable")].tolist()
            kinds = (x for x in ranked if is_kind[row, x] and self._is_named_after(concept, x))
            far = (x for x in ranked if elsewhere[row, x] and not self._is_named_after(x, concept))
            found: list[tuple[float, int, str]] = []
            if heads[row, parents].max() < _MOST / 2 and (parent := next(kinds, None)) is not None:
                found.append((float(gains[parent]) + 1, parent, _A_KIND))
            if (parent := next(far, None)) is not None and gains[parent] >= _LEAST_GAIN:
                margin = self._misplacement(concept, present, fit[row, present], offered[parent])
                found.append((margin, parent, _MISPLACED))
            if found and max(found)[0] >= 0:
                yield concept, max(found)[0], *found[0][1:]  # A kind of it is the surer parent.

    def _misplacement(self, concept: int, present: int, fit: float, best_fit: float) -> float:
        """By how much the evidence that a concept is in the wrong domain exceeds what is needed."""
        own = self._usage.sizes[concept]
        # If the present family is little used, no work could show that the concept belongs to it.
        ours, theirs = np.minimum([own, self._family_sizes[present] - own + 1], _AMPLE)
        evidence = 1.05 * best_fit - 1.85 * fit + 1.9 * np.log(ours) + 1.15 * np.log(theirs)
        evidence += 3 * (self._is_misfiled(concept, present) - self._is_linked_in(concept, present))
        # The more parents there are, the better one of them fits by chance.
        evidence -= 0.5 * np.log(len(self._has_children))
        needed = _LEAST_EVIDENCE_WITH_ENCODER if self._meanings.vectors else _LEAST_EVIDENCE
        return float(evidence - needed)

    def _is_misfiled(self, concept: int, parent: int) -> bool:
        """Whether it shares no domain with its parent, or with its narrower terms."""
        own, *around = (
            set(self._meanings.domains[rows].indices)
            for rows in ([concept], [parent], self._broader[:, concept].nonzero()[0])
        )
        return any(found and own.isdisjoint(found) for found in around)

    def _is_linked_in(self, concept: int, parent: int) -> bool:
        """Whether editors have related it to a descriptor in its parent's domain."""
        domains, related = self._meanings.domains, self._usage.thesaurus.linked("related", concept)
        return bool((domains[related] @ domains[parent].T).nnz)

    def _is_proper_name(self, concepts: Array) -> Array:
        return np.array([not self._usage.thesaurus.label(x).islower() for x in concepts.tolist()])

    def _is_named_after(self, concept: int, parent: int) -> bool:
        """Whether its label has every word of the parent's, even one as short as “EU”."""
        thesaurus = self._usage.thesaurus
        ours, theirs = (set(WORD.findall(thesaurus.label(x).lower())) for x in (concept, parent))
        return theirs < ours and _NOT_OF_A_KIND.isdisjoint(ours - theirs)

    def _fit(self, concepts: Array, heads: Array, others: Array) -> Array:
        """How well each concept fits under each parent. Only the concepts in `others` count."""
        usage, meanings = self._usage, self._meanings
        labels, encoded = meanings.by_labels(concepts), meanings.by_encoder(concepts)
        fit = (np.sqrt(labels) + np.sqrt(encoded)) * others / 2
        for weight, alike in (
            (2, labels),
            (3, encoded),
            (1.2, heads),
            (0.3, meanings.by_related_terms(concepts)),
            (3, (usage.cooccurrence_vectors[concepts] @ usage.cooccurrence_vectors.T).toarray()),
            (1, self._association[concepts].toarray()),
            (1, (usage.centroids[concepts] @ usage.label_vectors.T).toarray()),
        ):
            # In a sum of cubes the most similar member counts most, but the rest count too.
            cubes = alike * alike * alike * others
            fit += weight * np.sqrt(np.cbrt(cubes @ self._families))
            for share, groups in ((0.15, meanings.fields), (0.3, meanings.domains)):
                members = groups[:, np.unique(groups.indices)]
                fit += weight * share * np.sqrt(np.cbrt(cubes @ members)) @ m.row_shares(members).T
        return fit
