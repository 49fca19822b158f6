"""A whole audit, from prepared material to everything it finds."""

from typing import NamedTuple

from eurovoc_kg.audit.bipartite import Graph, correlation_graph, paper_graph
from eurovoc_kg.audit.material import Material
from eurovoc_kg.audit.practice import Proposal
from eurovoc_kg.audit.proposals import propose
from eurovoc_kg.audit.topic_profiles import TopicProfile, profile_topics
from eurovoc_kg.audit.topics import fit_topics
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.settings import Settings


class Findings(NamedTuple):
    topics: list[TopicProfile]
    shares: Sparse
    """All documents by topics."""
    by_correlation: Graph
    by_cosine: Graph
    proposals: list[Proposal]


def examine(material: Material, settings: Settings) -> Findings:
    practice, counts = material.practice, material.word_counts[material.versions]
    topics = fit_topics(counts, material.topic_count, settings.topic_model, settings.seed)
    all_shares = topics.shares(material.word_counts)
    shares = all_shares[material.versions]
    profiles = list(profile_topics(topics, material.words, counts, shares, practice))
    # A work without descriptors is no evidence that a topic occurs outside a category.
    labelled = material.members.getnnz(axis=1) > 0
    members = material.members[labelled]
    return Findings(
        profiles,
        all_shares,
        correlation_graph(members, shares[labelled], practice.chance()),
        paper_graph(members, counts[labelled], topics.top_words, practice.chance()),
        propose(practice, profiles, shares),
    )
