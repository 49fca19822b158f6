"""The `audit` layer: topics, their links to categories, metrics and proposals."""

import logging
from collections.abc import Iterator

import numpy as np
from pyoxigraph import NamedNode, Triple

from eurovoc_kg import matrices as m
from eurovoc_kg.audit import bipartite
from eurovoc_kg.audit.proposals import propose
from eurovoc_kg.audit.topics import Topics, fit_topics
from eurovoc_kg.graph.namespaces import DQV, EKG, RDFS
from eurovoc_kg.graph.terms import below, describe, short_hash
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.settings import Cleaning
from eurovoc_kg.steps.step import Inputs, Output, Step
from eurovoc_kg.text.tagging import paper_cleaning
from eurovoc_kg.text.vocabulary import corpus_stop_words

logger = logging.getLogger(__name__)

_METRICS = (EKG.degreeError1, EKG.degreeError2, EKG.convergence)


def _audit(inputs: Inputs) -> Output:
    settings = inputs.state.settings
    words, counts = _words(inputs)
    if not counts.nnz:
        logger.warning("The documents share too few words for topics.")
        return Output([])
    groups = inputs.concepts_by_document(EKG.group, "groups")
    categories = np.flatnonzero(m.column_counts(groups))
    number = settings.topics or len(categories) or round(counts.shape[0] ** 0.5)
    topics = fit_topics(counts, number, settings.seed)
    names = [", ".join(words[word] for word in top) for top in topics.top_words(5)]
    segments = [inputs.objects.put_triples(_topics(inputs, topics, names))]
    if len(categories):
        findings = _findings(
            inputs, groups[:, categories], categories.tolist(), counts, topics, names
        )
        segments.append(inputs.objects.put_triples(findings))
    return Output(segments)


def _words(inputs: Inputs) -> tuple[list[str], Sparse]:
    if inputs.state.settings.cleaning == Cleaning.PAPER:
        tokens = paper_cleaning(inputs.documents)
        return tokens.words[1:], tokens.counts()[:, 1:]
    space, counts = inputs.counted
    kept = np.flatnonzero(
        np.array([t.isalpha() for t in space.terms[: space.body_terms]], bool)
        & ~corpus_stop_words(counts)
    )
    return [space.terms[term] for term in kept], counts[:, kept]


def _topics(inputs: Inputs, topics: Topics, names: list[str]) -> Iterator[Triple]:
    for topic, name in enumerate(names):
        yield from describe(inputs.mint("topic", topic), EKG.Topic, (RDFS.label, name))
    for document, shares in zip(inputs.document_nodes, topics.shares, strict=True):
        for topic in np.flatnonzero(shares >= 0.05).tolist():
            node = below(document, "topic", topic)
            yield Triple(document, EKG.topicShare, node)
            yield from describe(
                node,
                None,
                (EKG.topic, inputs.mint("topic", topic)),
                (EKG.score, float(shares[topic])),
            )


def _findings(
    inputs: Inputs,
    members: Sparse,
    categories: list[int],
    counts: Sparse,
    topics: Topics,
    names: list[str],
) -> Iterator[Triple]:
    nodes: list[NamedNode] = [inputs.concept_nodes[concept] for concept in categories]
    top_words = topics.top_words(bipartite.PAPER_TOPIC_WORDS)
    cosines = bipartite.word_cosines(members, counts, top_words)
    order = np.random.default_rng(inputs.state.settings.seed).permutation(members.shape[0])
    shuffled = bipartite.word_cosines(members[order], counts, top_words)
    for category, topic in np.argwhere(cosines > min(bipartite.PAPER_THRESHOLDS)).tolist():
        yield from describe(
            inputs.mint("link", short_hash(nodes[category], topic)),
            EKG.TopicLink,
            (EKG.concept, nodes[category]),
            (EKG.topic, inputs.mint("topic", topic)),
            (EKG.score, float(cosines[category, topic])),
            (EKG.method, "cosine"),
        )
    for threshold in bipartite.PAPER_THRESHOLDS:
        measured = (bipartite.metrics(scores > threshold) for scores in (cosines, shuffled))
        for metric, value, baseline in zip(_METRICS, *measured, strict=True):
            yield from describe(
                inputs.mint("measurement", short_hash(metric, threshold)),
                DQV.QualityMeasurement,
                (DQV.isMeasurementOf, metric),
                (DQV.computedOn, inputs.mint.layer("thesaurus")),
                (DQV.value, value),
                (EKG.baseline, baseline),
                (EKG.threshold, threshold),
                (EKG.method, "cosine"),
                (EKG.auditLevel, "top-term"),
            )
    correlations = bipartite.correlations(members, topics.shares)
    for proposal in propose(
        members, correlations, lambda c: inputs.thesaurus.label(categories[c]), names.__getitem__
    ):
        other = None if proposal.other is None else nodes[proposal.other]
        yield from describe(
            inputs.mint("proposal", short_hash(proposal.kind, nodes[proposal.category], other)),
            EKG.Proposal,
            (EKG.kind, proposal.kind),
            (EKG.concept, nodes[proposal.category]),
            (EKG.other, other),
            (EKG.score, proposal.score),
            (EKG.reason, proposal.reason),
        )


AUDIT = Step("audit", _audit, ("structure", "documents", "groups"), ("seed", "cleaning", "topics"))
