"""Runs a whole audit: topics, their links to categories, and proposals."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from eurovoc_kg.audit import gaps
from eurovoc_kg.audit.bipartite import BipartiteGraph, correlation_graph, paper_graph
from eurovoc_kg.audit.concept_similarity import ConceptSimilarity
from eurovoc_kg.audit.merges import propose_merges
from eurovoc_kg.audit.moves import propose_moves
from eurovoc_kg.audit.prepared_corpus import PreparedCorpus
from eurovoc_kg.audit.proposals import Proposal, best_proposals
from eurovoc_kg.audit.relations import propose_relations
from eurovoc_kg.audit.splits import propose_splits
from eurovoc_kg.audit.topic_profiles import TopicProfile, profile_topics
from eurovoc_kg.audit.topics import topic_trainer
from eurovoc_kg.audit.usage import ThesaurusUsage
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


def run_audit(corpus: PreparedCorpus, settings: Settings) -> Findings:
    usage, counts = corpus.usage, m.rows_of(corpus.word_counts, corpus.versions)
    train = topic_trainer(counts, corpus.topic_count, settings.topic_model, settings.seed)
    # The topic model can use only one core, so the others look for proposals meanwhile.
    jobs: list[Callable[[ThesaurusUsage], Any]] = [
        lambda _: train(),
        lambda usage: best_proposals(usage, propose_merges(usage)),
        lambda usage: best_proposals(usage, propose_splits(usage)),
        _moves_and_relations,
    ]
    is_long = int(usage.distinctive.sum()) > _MANY_DESCRIPTORS
    topics, *proposals = spread(
        lambda job: job(usage), jobs, "Finding topics and proposals", is_long=is_long
    )
    all_shares = topics.shares(corpus.word_counts)
    shares = all_shares[corpus.versions]
    profiles = list(profile_topics(topics, corpus.words, counts, shares, usage))
    new = chain(gaps.propose_phrases(usage), gaps.propose_topics(usage, profiles, shares))
    proposals += (best_proposals(usage, kind) for kind in (new, gaps.propose_rarely_used(usage)))
    # A work without descriptors is no evidence that a topic occurs outside a category.
    labelled = np.flatnonzero(corpus.members.getnnz(axis=1))
    members = corpus.members[labelled]
    return Findings(
        profiles,
        all_shares,
        correlation_graph(members, shares[labelled], usage.rng()),
        paper_graph(members, m.rows_of(counts, labelled), topics.top_words, usage.rng()),
        list(chain(*proposals)),
    )


def _moves_and_relations(usage: ThesaurusUsage) -> list[Proposal]:
    similarity = ConceptSimilarity(usage.thesaurus)
    moves = best_proposals(usage, propose_moves(usage, similarity))
    return moves + best_proposals(usage, propose_relations(usage, similarity))
