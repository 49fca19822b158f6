"""Proposes to merge two descriptors that are two names for one thing."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.meanings import Meanings
from eurovoc_kg.audit.proposals import Proposal, score_of, works_in_words
from eurovoc_kg.audit.usage import LEAST_WORKS, ThesaurusUsage
from eurovoc_kg.audit.work_similarity import pairwise_cosines, set_similarity
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

_AT_ONCE = 400
_CANDIDATES = 3
_LEAST_COSINE = 0.85
# Indexers who give a work both descriptors take them for two things.
_MOST_OVERLAP = 0.25
_SAMPLE = 80
_NEAREST = 3
# Labels that are less alike than this have only a common word, such as "policy".
_ALIKE_LABELS, _MOSTLY_THE_SAME = 0.3, 0.45
# The encoder gives any two labels of one field about this cosine.
_USUAL_COSINE = 0.45
# Chosen on planted twins, like the weights below.
_LEAST_USE, _LEAST_EVIDENCE = 0.6, 0.8
_SEVERAL_LANGUAGES, _NAMED_APART = 3, 0.06
# Fewer than other kinds need, for one of the two: the other's works show what they share.
_LEAST_SERIES = 3


def propose_merges(usage: ThesaurusUsage, meanings: Meanings) -> Iterator[Proposal]:
    candidates = sorted(set(_candidates(usage, meanings)))
    return filter(None, (_proposal(usage, meanings, *pair) for pair in candidates))


def _candidates(usage: ThesaurusUsage, meanings: Meanings) -> Iterator[tuple[int, int]]:
    """Unlinked descriptors of one field or with like labels, whose works have like words.

    The less used one comes first.
    """
    used = np.flatnonzero(usage.well_used & (usage.sizes >= _LEAST_SERIES))
    sizes, places = usage.sizes[used], usage.thesaurus.places[used]
    # The centroid of a few works is mostly noise, which lowers its cosines. Correct for that.
    squares = m.sums(usage.totals[used].power(2), axis=1)
    reliability = np.sqrt(np.clip(1 - sizes / np.maximum(squares, 1e-6), 0.05, 1))
    centroids = m.scale_rows(usage.centroids[used], 1 / reliability)
    judged = np.flatnonzero(usage.is_judged[used])
    # A flat list has no fields.
    is_loose = usage.thesaurus.above.getnnz(axis=1) == 0
    for span in m.slices(len(judged), _AT_ONCE):
        rows, ours = judged[span], used[judged[span]]
        allowed = (meanings.fields[ours] @ meanings.fields[used].T).toarray() > 0
        allowed |= meanings.by_labels(ours)[:, used] >= _ALIKE_LABELS
        allowed |= np.outer(is_loose[ours], is_loose[used])
        allowed &= (meanings.links + meanings.identity)[ours][:, used].toarray() == 0
        allowed &= places[rows, None] == places
        shared = usage.cooccurrences[ours][:, used].toarray()
        allowed &= shared <= _MOST_OVERLAP * np.minimum.outer(sizes[rows], sizes)
        alike = (centroids[rows] @ centroids.T).toarray() * allowed
        best = m.at_least(m.top_of_dense(alike, _CANDIDATES), _LEAST_COSINE)
        for pair in zip(ours[m.cell_rows(best)].tolist(), used[best.indices].tolist(), strict=True):
            concept, other = sorted(pair, key=lambda x: (usage.frequencies[x], -x))
            yield concept, other


def _proposal(
    usage: ThesaurusUsage, meanings: Meanings, concept: int, other: int
) -> Proposal | None:
    ours, theirs = usage.works_of(concept), usage.works_of(other)
    only = np.setdiff1d(ours, theirs), np.setdiff1d(theirs, ours)
    samples = [usage.sample(works, _SAMPLE, concept, other) for works in only]
    if min(map(len, samples)) < _LEAST_SERIES or max(map(len, samples)) < LEAST_WORKS:
        return None
    shared = len(ours) - len(only[0])
    use = _likeness_of_use(usage, (concept, other), samples) - shared / len(ours) / 2
    if use < _LEAST_USE or meanings.differ_by_qualifier(concept, other):
        return None
    labels = float(meanings.by_labels(np.array([concept]))[0, other])
    meaning, why = _likeness_of_meaning(meanings, concept, other, labels)
    if labels < _ALIKE_LABELS and meanings.shared_languages(concept, other) >= _SEVERAL_LANGUAGES:
        # The acts on one region's cheese read like those on another's.
        if usage.thesaurus.places[concept]:
            return None
        meaning -= _NAMED_APART
    if use + meaning < _LEAST_EVIDENCE or meanings.is_noted(concept, other):
        return None
    words = usage.keywords(np.concatenate(samples))
    reason = (
        f"The first is on {works_in_words(usage, ours)} and the second on "
        f"{works_in_words(usage, theirs)}. These read alike ({', '.join(words[:3])}), yet "
        f"{shared or 'none'} {'have' if shared > 1 else 'has'} both. {why}"
    )
    score = score_of(10 * (use + meaning - _LEAST_EVIDENCE))
    evidence = usage.typical(samples[0]), usage.typical(samples[1])
    return Proposal("merge", concept, other, score, reason, words, *evidence)


def _likeness_of_use(usage: ThesaurusUsage, pair: tuple[int, int], samples: list[Array]) -> float:
    """Near 1 if nothing in many works tells which of the two descriptors they were given."""
    works = np.concatenate(samples)
    first, second = np.split(np.arange(len(works)), [len(samples[0])])
    by_words = pairwise_cosines(usage.vectors[works])
    by_descriptors = pairwise_cosines(usage.companions(works, *pair))
    signs = [_mixing(x, len(first)) for x in (by_words, by_words + by_descriptors)]
    signs.append(set_similarity(by_words, first, second))
    if by_descriptors.any():
        signs.append(set_similarity(by_descriptors, first, second))
    # Acts on rye and on barley read alike, but each names its own crop.
    named = (usage.naming(concept, works) for concept in pair)
    own_name = max(
        (x[own].mean() - x[rest].mean()) / (x.std() + 0.02)
        for x, own, rest in zip(named, (first, second), (second, first), strict=True)
    )
    error = min(map(len, samples)) ** -0.5
    return float(np.mean(signs) - 0.4 * max(own_name - error, 0) - 0.5 * error)


def _mixing(cosines: Array, size: int) -> float:
    """1 if the nearest works of the first `size` are among the rest as often as by chance."""
    total = len(cosines)
    in_rest = np.argsort(np.eye(total) - cosines, axis=1, kind="stable")[:, :_NEAREST] >= size
    crossing = in_rest[:size].mean() / (total - size) + (~in_rest[size:]).mean() / size
    return float(min(crossing * (total - 1) / 2, 1))


def _likeness_of_meaning(
    meanings: Meanings, concept: int, other: int, labels: float
) -> tuple[float, str]:
    """What their labels and places in the thesaurus add to the evidence, and that in words.

    `labels` is the cosine of their labels' words.
    """
    thesaurus, pair = meanings.thesaurus, (concept, other)
    signs = ["their labels share words"] if labels >= _ALIKE_LABELS else []
    if meanings.abbreviates(*pair) or meanings.abbreviates(other, concept):
        signs, labels = ["one label has the initials of the other"], 1
    elif meanings.vectors:
        first, second = meanings.vectors.of_texts([thesaurus.label(x) for x in pair])
        encoded = (float(first @ second) - _USUAL_COSINE) / (1 - _USUAL_COSINE)
        signs += ["their labels are close in meaning"] * (encoded >= _ALIKE_LABELS)
        labels = (labels + max(encoded, 0)) / 2
    ours, theirs = (
        set(thesaurus.linked("broader", x) or thesaurus.linked("microthesauri", x)) for x in pair
    )
    are_siblings = ours == theirs or not ours.isdisjoint(theirs)
    signs += ["they stand side by side in the hierarchy"] * are_siblings
    why = " and ".join(signs) or "they are in the same part of the thesaurus"
    # "Fishing permit" and "fishing rights" share a word, but not the one that says what they are.
    weight = 0.1 + 0.1 * meanings.by_heads(np.array([concept]))[0, other]
    evidence = weight * labels + 0.03 * are_siblings - 0.025 * min(_own_links(meanings, *pair), 4)
    evidence += 0.2 * are_siblings * max(labels - _MOSTLY_THE_SAME, 0)
    return float(evidence), f"No link joins them, although {why}."


def _own_links(meanings: Meanings, concept: int, other: int) -> int:
    """How many links each has, at least, that the other lacks. They show a deliberate pair."""
    ours, theirs = (
        {*meanings.links[x].indices.tolist()} - {*meanings.thesaurus.linked("ancestors", x)}
        for x in (concept, other)
    )
    return min(len(ours - theirs), len(theirs - ours))
