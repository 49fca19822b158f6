"""A whole audit, from prepared material to everything it finds."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from eurovoc_kg.audit import proposals
from eurovoc_kg.audit.bipartite import BipartiteGraph, correlation_graph, paper_graph
from eurovoc_kg.audit.material import Material
from eurovoc_kg.audit.topic_profiles import TopicProfile, profile_topics
from eurovoc_kg.audit.topics import planned_fit
from eurovoc_kg.audit.usage import Proposal, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.base.workers import spread

_MANY_DESCRIPTORS = 300


class Findings(NamedTuple):
    topics: list[TopicProfile]
    shares: Sparse
    """All documents by topics."""
    by_correlation: BipartiteGraph
    by_cosine: BipartiteGraph
    proposals: list[Proposal]


def run_audit(material: Material, settings: Settings) -> Findings:
    usage, counts = material.usage, m.rows_of(material.word_counts, material.versions)
    fit = planned_fit(counts, material.topic_count, settings.topic_model, settings.seed)
    # The sampler can use only one core, so the others weigh proposals meanwhile.
    jobs = [lambda _: fit(), proposals.merges, proposals.splits, proposals.moves_and_relations]
    is_long = int(usage.distinctive.sum()) > _MANY_DESCRIPTORS
    topics, *found = spread(
        partial(_done, usage), jobs, "Finding topics and proposals", is_long=is_long
    )
    all_shares = topics.shares(material.word_counts)
    shares = all_shares[material.versions]
    profiles = list(profile_topics(topics, material.words, counts, shares, usage))
    # A work without descriptors is no evidence that a topic occurs outside a category.
    labelled = np.flatnonzero(material.members.getnnz(axis=1))
    members = material.members[labelled]
    return Findings(
        profiles,
        all_shares,
        correlation_graph(members, shares[labelled], usage.rng()),
        paper_graph(members, m.rows_of(counts, labelled), topics.top_words, usage.rng()),
        list(chain(*found, proposals.gaps_and_rarities(usage, profiles, shares))),
    )


def _done(usage: ThesaurusUsage, job: Callable[[ThesaurusUsage], Any]) -> Any:
    return job(usage)
