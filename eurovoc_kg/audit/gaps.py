"""Proposes new concepts for subjects that have no label, and to deprecate rarely used ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from eurovoc_kg.audit.proposals import RESAMPLES, NewConcept, Proposal
from eurovoc_kg.audit.topic_profiles import TopicProfile
from eurovoc_kg.audit.usage import LEAST_WORKS, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_KEYWORDS_PER_WORK = 5
_MOST_PHRASES = 600
_LEAST_COHERENCE = 0.25
_LEAST_SHARE = 0.15
# In a family with fewer works, a descriptor may be unused by chance.
_LEAST_FAMILY_WORKS = 50
_DATE_OR_DIGIT = re.compile(r"\d+ \w+ \d{4}|\d")


def propose_phrases(usage: ThesaurusUsage) -> Iterator[Proposal]:
    """Keywords that are in the titles of many works, and have a word that is in no label."""
    labelled = _label_words(usage)
    is_new = np.array([_is_new(term, labelled) for term in usage.terms], dtype=bool)
    keywords = m.scale_columns(m.top_cells(usage.vectors, _KEYWORDS_PER_WORK), is_new).T.tocsr()
    claimed = np.zeros(usage.subjects.shape[0], dtype=bool)
    priority = np.diff(keywords.indptr) * np.array([1 + term.count(" ") for term in usage.terms])
    for term in np.argsort(-priority, kind="stable")[:_MOST_PHRASES]:
        spellings = _in_titles(usage, usage.terms[term], keywords[term].indices)
        works = np.array(list(spellings), dtype=np.int64)
        if len(works) >= LEAST_WORKS and claimed[works].mean() < 0.5:
            claimed[works] = True
            label = Counter(spellings.values()).most_common(1)[0][0]
            # Daily acts repeat one title, while a real subject is in many different titles.
            variety = len({_DATE_OR_DIGIT.sub("", usage.titles[work].lower()) for work in works})
            # A word such as "quarter" is a keyword in only a few of the works that use it.
            focus = (len(works) / usage.term_works[term]) ** 0.5
            reason = f"“{label}” is in {len(works):,} titles as a keyword, and in no label."
            yield _new_concept(usage, label, works, focus * variety / (variety + 10), reason)


def propose_topics(
    usage: ThesaurusUsage, profiles: Sequence[TopicProfile], shares: Sparse
) -> Iterator[Proposal]:
    """Coherent topics whose top words are in no label."""
    labelled = _label_words(usage)
    main = m.at_least(shares, _LEAST_SHARE).T.tocsr()
    for topic, profile in enumerate(profiles):
        works, new = main[topic].indices, [w for w in profile.words[:5] if w not in labelled]
        is_subject = not profile.flag and profile.coherence >= _LEAST_COHERENCE
        if is_subject and len(new) >= 4 and len(works) >= LEAST_WORKS:
            label, size = ", ".join(new[:3]), len(works)
            reason = f"{size:,} works share the topic “{label}”, and no label has these words."
            score = 0.5 * profile.coherence * size / (size + 10)
            yield _new_concept(usage, label, works, score, reason)


def propose_rarely_used(usage: ThesaurusUsage) -> Iterator[Proposal]:
    """Leaves that are on at most one work, although their parent and siblings are on many."""
    live, broader = usage.thesaurus.live, usage.thesaurus.links("broader")
    family_works = m.binary(usage.subjects @ broader + usage.subjects).T.tocsr()
    children = m.column_counts(broader)
    used_children = (usage.frequencies > 1) @ broader
    for concept in np.flatnonzero(live & (usage.frequencies <= 1) & (children == 0)).tolist():
        parents = [x for x in usage.thesaurus.linked("broader", concept) if live[x]]
        if len(parents) != 1:
            continue
        uses, parent = usage.frequencies[concept], parents[0]
        works = family_works[parent].indices
        if (size := len(works)) < _LEAST_FAMILY_WORKS:
            continue
        score = float(used_children[parent] / children[parent] * size / (size + 200) / (1 + uses))
        reason = (
            f"In this corpus {usage.name(concept)} is on {'one' if uses else 'none'} of the "
            f"{size:,} works under {usage.name(parent)}; other collections may need it."
        )
        stability, evidence = _stability(usage, size, _LEAST_FAMILY_WORKS), works[:3].tolist()
        yield Proposal("rarely-used", concept, parent, score, stability, reason, evidence, ())


def _label_words(usage: ThesaurusUsage) -> set[str]:
    return set(compress(usage.terms, m.column_counts(usage.label_terms)))


def _is_new(term: str, labelled: set[str]) -> bool:
    words = term.split(" ")
    return all(map(str.isalpha, words)) and any(len(w) > 4 and w not in labelled for w in words)


def _in_titles(usage: ThesaurusUsage, term: str, works: Array) -> dict[int, str]:
    """For each work whose title has the term, how it is spelt there."""
    stems = (re.escape(word[: max(4, len(word) - 1)]) + r"\w*" for word in term.split(" "))
    pattern = re.compile(r"\b" + r"\W+(?:\w{1,3}\W+){0,2}".join(stems), re.IGNORECASE)
    return {x: match[0] for x in works.tolist() if (match := pattern.search(usage.titles[x]))}


def _new_concept(
    usage: ThesaurusUsage, label: str, works: Array, score: float, reason: str
) -> Proposal:
    uses = m.sums(usage.subjects[works], axis=0) * (usage.thesaurus.live & ~usage.thesaurus.places)
    parent = int(np.argmax(uses * usage.descriptor_idf)) if uses.any() else None
    stability = _stability(usage, len(works), LEAST_WORKS)
    evidence, words, parts = usage.typical(works), usage.keywords(works), [NewConcept(label, works)]
    return Proposal("new-concept", None, parent, score, stability, reason, evidence, words, parts)


def _stability(usage: ThesaurusUsage, works: int, least: int) -> float:
    """How often a random half of the corpus would still hold `least` of this many works."""
    return float(np.mean(usage.rng(works).binomial(works, 0.5, RESAMPLES) >= least))
