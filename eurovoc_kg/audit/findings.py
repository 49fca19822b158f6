"""Runs a whole audit: topics, their links to categories, and proposals."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from eurovoc_kg.audit.bipartite import BipartiteGraph, correlation_graph, paper_graph
from eurovoc_kg.audit.meanings import Meanings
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
from eurovoc_kg.text.label_vectors import LabelVectors

_MANY_DESCRIPTORS = 300


class Findings(NamedTuple):
    topics: list[TopicProfile]
    shares: Sparse
    """All documents by topics."""
    by_correlation: BipartiteGraph
    by_cosine: BipartiteGraph
    proposals: list[Proposal]


def run_audit(corpus: PreparedCorpus, settings: Settings, vectors: LabelVectors | None) -> Findings:
    usage, counts = corpus.usage, m.rows_of(corpus.word_counts, corpus.versions)
    train = topic_trainer(counts, corpus.topic_count, settings.topic_model, settings.seed)
    # The topic model can use only one core, so the others look for proposals meanwhile.
    jobs: list[Callable[[ThesaurusUsage], Any]] = [
        lambda _: train(),
        partial(find_splits, language=corpus.language),
        partial(find_pairs, vectors=vectors),
    ]
    is_long = int(usage.distinctive.sum()) > _MANY_DESCRIPTORS
    topics, *proposals = spread(
        lambda job: job(usage), jobs, "Finding topics and proposals", is_long=is_long
    )
    all_shares = topics.shares(corpus.word_counts)
    shares = all_shares[corpus.versions]
    profiles = list(profile_topics(topics, corpus.words, counts, shares, usage))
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


def find_splits(usage: ThesaurusUsage, language: str) -> list[Proposal]:
    return best_proposals(propose_splits(usage, language))


def find_pairs(usage: ThesaurusUsage, vectors: LabelVectors | None) -> list[Proposal]:
    """Merges, moves and RT links. Two descriptors get only the first of these that fits."""
    if not usage.is_judged.any():
        return []
    meanings = Meanings(usage.thesaurus, vectors)
    found: list[Proposal] = []
    for propose in (propose_merges, propose_moves, propose_relations):
        taken = [{x.concept, x.other} for x in found]
        found += best_proposals(
            x for x in propose(usage, meanings) if {x.concept, x.other} not in taken
        )
    return found
