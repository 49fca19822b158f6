"""Ways to divide one descriptor's works in two, and what sets the two sides apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from eurovoc_kg.audit.second_names import SecondNames
from eurovoc_kg.audit.series import is_wording
from eurovoc_kg.audit.usage import LEAST_WORKS, ThesaurusUsage
from eurovoc_kg.audit.work_similarity import pairwise_cosines, set_similarity
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.label_vectors import unit

_SAMPLE = 240
_SMALLEST_SHARE = 1 / 25
_NAMES_TRIED = 2
# A full text has at least this share of the terms of the corpus's longer works.
_FULL_SHARE = 1 / 3
_LEAST_TERM_WORKS = 3


class Division(NamedTuple):
    """Two sides, and the signs that they are two meanings.

    A term's excess on a side is how much commoner it is there than in the corpus: Cohen's h, less
    its standard error.
    """

    sides: list[Array]
    """Works, each of another series."""
    fits: Array
    """How well each side's words match the labels around the descriptor. The first fits better."""
    label_excess: Array
    """For each side, the greatest excess of a word of the descriptor's labels."""
    shared_excess: float
    """The greatest excess that a term has on both sides."""
    other_shared_excess: float
    """The same among the terms that are not in the descriptor's labels."""
    own_excess: float
    """The lead in excess of a side's most telling term, on the side where that is less."""
    likeness: float
    """The `set_similarity` of the two sides' words."""
    cohesions: Array
    """For each side, the mean cosine between its works."""
    field_excess: float
    """How much commoner the other descriptors of its microthesaurus are on the second side."""
    companion_share: float
    """The share of the second side that has its commonest other descriptor."""
    named: int | None
    """The unrelated descriptor whose label best marks the second side."""
    second_name: float
    """How well it does so, from 0 to 1."""
    is_by_own_label: bool
    """Whether the works were divided by their use of the descriptor's labels."""
    length: float
    """How many different terms a typical one of the works has."""


class Divider:
    def __init__(self, usage: ThesaurusUsage) -> None:
        self._usage = usage
        broader, related = (usage.thesaurus.links(link) for link in ("broader", "related"))
        family = broader + sparse.identity(len(usage.thesaurus), format="csr")
        self._neighbours = m.binary((family @ family.T + related).tocsr())
        self._second_names = SecondNames(usage, self._neighbours)
        self._firsts = firsts = np.unique(usage.series)
        self._lengths = np.diff(usage.has_term.indptr)
        self._is_full = self._lengths >= _FULL_SHARE * np.quantile(self._lengths, 0.75)
        kinds = (firsts[self._is_full[firsts] == is_full] for is_full in (False, True))
        self._usual_shares = [m.column_counts(usage.has_term[x]) / max(len(x), 1) for x in kinds]
        self._is_wording = is_wording(usage.terms)

    def divisions(self, concept: int) -> Iterator[Division]:
        """By the works' words, by their descriptors too, by a second name, and by its own."""
        usage, works = self._usage, self._usage.works_of(concept)
        # Bare titles differ from full texts whatever they are about, so only one kind is read.
        is_full = len(usage.distinct(works[self._is_full[works]])) >= 2 * LEAST_WORKS
        works = usage.sample(works[self._is_full[works] == is_full], _SAMPLE, concept)
        if len(works) < 2 * LEAST_WORKS:
            return
        usual_shares = self._usual_shares[is_full]
        rows, by_words = usage.has_term[works], pairwise_cosines(usage.vectors[works])
        terms = np.flatnonzero((m.column_counts(rows) >= _LEAST_TERM_WORKS) & self._is_wording)
        named, name_terms, name_shares = self._second_names.of(concept)
        has_term, has_name = rows[:, terms].toarray(), rows[:, name_terms].toarray()
        is_own = np.isin(terms, usage.label_terms[concept].indices)
        around = unit((self._neighbours[concept] @ usage.label_vectors)[:, terms].toarray())[0]
        subjects, in_field = usage.subjects[works], self._in_field(concept)
        companions = subjects[:, np.setdiff1d(subjects.indices, concept)].toarray()
        usual_in_field = in_field[self._firsts].mean()
        by_both = np.sqrt(by_words * (pairwise_cosines(usage.companions(works, concept)) + 0.02))
        least, naming = (
            max(LEAST_WORKS, int(_SMALLEST_SHARE * len(works))),
            usage.naming(concept, works),
        )
        cuts = [_normalised_cut(cosines, least) for cosines in (by_words, by_both)]
        cuts += [*has_name.T[:_NAMES_TRIED], naming < naming.mean() / 2]
        for cut in (x for x in cuts if LEAST_WORKS <= x.sum() <= len(x) - LEAST_WORKS):
            excess = np.array([_excess(has_term[x], usual_shares[terms]) for x in (~cut, cut)])
            fits = unit(excess) @ around
            order = np.argsort(-fits, kind="stable")
            (first, second), excess = np.array([~cut, cut])[order], excess[order]
            gaps = (has_name[second].mean(axis=0) - has_name[first].mean(axis=0)) * name_shares
            shared = excess.min(axis=0)
            yield Division(
                sides=[works[first], works[second]],
                fits=fits[order],
                label_excess=excess[:, is_own].max(axis=1, initial=0),
                shared_excess=shared.max(initial=0),
                other_shared_excess=shared[~is_own].max(initial=0),
                own_excess=(excess - excess[::-1]).max(axis=1, initial=0).min(),
                likeness=set_similarity(by_words, np.flatnonzero(first), np.flatnonzero(second)),
                cohesions=np.array([by_words[np.ix_(x, x)].mean() for x in (first, second)]),
                field_excess=float(_effect(in_field[works[second]].mean(), usual_in_field)),
                companion_share=companions[second].mean(axis=0).max(initial=0),
                named=int(named[gaps.argmax()]) if len(gaps) else None,
                second_name=gaps.max(initial=0),
                is_by_own_label=cut is cuts[-1],
                length=float(np.median(self._lengths[works])),
            )

    def _in_field(self, concept: int) -> Array:
        """Which works have another descriptor of its microthesaurus."""
        fields = self._usage.thesaurus.links("microthesauri")
        is_kin = fields @ fields[concept].toarray().ravel()
        is_kin[concept] = 0
        return self._usage.subjects @ is_kin > 0


def _excess(has_term: Array, usual_shares: Array) -> Array:
    return np.maximum(_effect(has_term.mean(axis=0), usual_shares) - len(has_term) ** -0.5, 0)


def _effect(shares: Array, usual_shares: Array) -> Array:
    """Cohen's h."""
    return 2 * (np.arcsin(np.sqrt(shares)) - np.arcsin(np.sqrt(usual_shares)))


def _normalised_cut(cosines: Array, least: int) -> Array:
    """Shi and Malik's two-way cut, with at least `least` works on each side: true for one side."""
    links = cosines.astype(np.float64)
    degrees = links.sum(axis=1)
    # Without the added constant, the cut would separate only a few isolated works.
    scale = 1 / np.sqrt(degrees + 0.05 * degrees.mean() + 1e-9)
    eigenvectors = np.linalg.eigh(links * np.outer(scale, scale))[1]
    order = np.argsort(eigenvectors[:, -2] * scale, kind="stable")
    volume = np.cumsum(degrees[order]) + 1e-9
    cut = volume - 2 * np.cumsum(np.tril(links[np.ix_(order, order)]).sum(axis=1))
    cost = cut / volume + cut / (volume[-1] - volume + 1e-9)
    return np.argsort(order) >= least + np.argmin(cost[least - 1 : len(order) - least])
