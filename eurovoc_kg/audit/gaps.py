"""What the thesaurus lacks a name for, and what it names that this corpus hardly needs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from eurovoc_kg.audit.topic_profiles import TopicProfile
from eurovoc_kg.audit.usage import LEAST_WORKS, RESAMPLES, NewConcept, Proposal, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_KEYWORDS_A_WORK = 5
_MOST_PHRASES = 600
_COHERENT = 0.25
_MAIN_SHARE = 0.15
_BUSY_FAMILY = 50


def propose_phrases(usage: ThesaurusUsage) -> Iterator[Proposal]:
    """Keywords of many works, named in their titles, with a word that is in no label."""
    labelled = _label_words(usage)
    uncovered = np.array([_is_new(term, labelled) for term in usage.terms], dtype=bool)
    keyed = m.scale_columns(m.top_cells(usage.vectors, _KEYWORDS_A_WORK), uncovered).T.tocsr()
    sizes, uses = np.diff(keyed.indptr), usage.term_works
    claimed = np.zeros(usage.subjects.shape[0], dtype=bool)
    phrase_first = sizes * np.array([1 + term.count(" ") for term in usage.terms])
    for term in np.argsort(-phrase_first, kind="stable")[:_MOST_PHRASES]:
        works, label = _in_titles(usage, usage.terms[term], keyed[term].indices)
        if len(works) >= LEAST_WORKS and claimed[works].mean() < 0.5:
            claimed[works] = True
            # Daily acts repeat one title; a subject shows in titles that differ.
            variety = len(
                {re.sub(r"\d+ \w+ \d{4}|\d", "", usage.titles[work].lower()) for work in works}
            )
            # A subject is what most works that use the word are about; "quarter" is not.
            focus = (len(works) / uses[term]) ** 0.5
            reason = f"“{label}” is in {len(works):,} titles as a keyword, and in no label."
            yield _new_concept(usage, label, works, focus * variety / (variety + 10), reason)


def propose_topics(
    usage: ThesaurusUsage, profiles: Sequence[TopicProfile], shares: Sparse
) -> Iterator[Proposal]:
    """Coherent topics whose leading words are in no label."""
    labelled = _label_words(usage)
    main = m.at_least(shares, _MAIN_SHARE).T.tocsr()
    for topic, profile in enumerate(profiles):
        works, new = main[topic].indices, [w for w in profile.words[:5] if w not in labelled]
        if (
            not profile.flag
            and profile.coherence >= _COHERENT
            and len(new) >= 4
            and len(works) >= LEAST_WORKS
        ):
            label = ", ".join(new[:3])
            reason = (
                f"{len(works):,} works share the topic “{label}”, and no label has these words."
            )
            score = 0.5 * profile.coherence * len(works) / (len(works) + 10)
            yield _new_concept(usage, label, works, score, reason)


def propose_rarely_used(usage: ThesaurusUsage) -> Iterator[Proposal]:
    """Leaves that are all but unused although the rest of their family is busy."""
    thesaurus = usage.thesaurus
    broader = thesaurus.links("broader")
    family_works = m.binary(usage.subjects @ broader + usage.subjects).T.tocsr()
    children = m.column_counts(broader)
    used_children = (usage.frequencies > 1) @ broader
    for concept in np.flatnonzero(
        thesaurus.live & (usage.frequencies <= 1) & (children == 0)
    ).tolist():
        parents = [
            parent for parent in thesaurus.linked("broader", concept) if thesaurus.live[parent]
        ]
        if len(parents) != 1 or len(works := family_works[parents[0]].indices) < _BUSY_FAMILY:
            continue
        uses, parent = usage.frequencies[concept], parents[0]
        score = (
            used_children[parent] / children[parent] * len(works) / (len(works) + 200) / (1 + uses)
        )
        reason = (
            f"In this corpus {usage.name(concept)} is on {'one' if uses else 'none'} of the "
            f"{len(works):,} works under {usage.name(parent)}; other collections may need it."
        )
        stability = _found_in_halves(usage, works, _BUSY_FAMILY)
        yield Proposal(
            "rarely-used", concept, parent, float(score), stability, reason, works[:3].tolist(), ()
        )


def _label_words(usage: ThesaurusUsage) -> set[str]:
    return set(compress(usage.terms, m.column_counts(usage.label_terms)))


def _is_new(term: str, labelled: set[str]) -> bool:
    words = term.split(" ")
    return all(map(str.isalpha, words)) and any(len(w) > 4 and w not in labelled for w in words)


def _in_titles(usage: ThesaurusUsage, term: str, works: Array) -> tuple[Array, str]:
    """The works whose title has the term, and how the titles most often spell it."""
    stems = (re.escape(word[: max(4, len(word) - 1)]) + r"\w*" for word in term.split(" "))
    pattern = re.compile(r"\b" + r"\W+(?:\w{1,3}\W+){0,2}".join(stems), re.IGNORECASE)
    found = {
        work: match[0] for work in works.tolist() if (match := pattern.search(usage.titles[work]))
    }
    return np.array(list(found), dtype=np.int64), next(
        iter(Counter(found.values()).most_common(1)), (term,)
    )[0]


def _new_concept(
    usage: ThesaurusUsage, label: str, works: Array, score: float, reason: str
) -> Proposal:
    uses = m.sums(usage.subjects[works], axis=0) * (usage.thesaurus.live & ~usage.thesaurus.places)
    parent = int(np.argmax(uses * usage.rarity)) if uses.any() else None
    stability = _found_in_halves(usage, works, LEAST_WORKS)
    return Proposal(
        "new-concept",
        None,
        parent,
        score,
        stability,
        reason,
        usage.typical(works),
        usage.words(works),
        [NewConcept(label, works)],
    )


def _found_in_halves(usage: ThesaurusUsage, works: Array, least: int) -> float:
    """How often a random half of the corpus would still hold `least` of these works."""
    return float(np.mean(usage.rng(len(works)).binomial(len(works), 0.5, RESAMPLES) >= least))
