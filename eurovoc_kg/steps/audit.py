"""The `audit` layer: topics, their links to categories, metrics and proposals."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain, pairwise

import numpy as np
from pyoxigraph import Literal, NamedNode, Triple
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.audit.bipartite import BipartiteGraph, metrics
from eurovoc_kg.audit.findings import Findings, run_audit
from eurovoc_kg.audit.prepared_corpus import CountedWorks, PreparedCorpus, count_works, prepare
from eurovoc_kg.audit.proposals import Proposal
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.base.workers.helper import can_have_helper, in_helper
from eurovoc_kg.edits.proposal_edits import proposal_code
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.detached import DetachedState
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import DQV, EKG, RDF, RDFS
from eurovoc_kg.graph.objects import Packed
from eurovoc_kg.graph.pruning import is_pruned
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.graph.terms import as_term, below, describe, owned, short_hash
from eurovoc_kg.steps.model import MODEL, encoder_parameter, stored_label_vectors
from eurovoc_kg.steps.step import Output, Step

logger = logging.getLogger(__name__)

_METRICS = (EKG.degreeError1, EKG.degreeError2, EKG.convergence)
_VERDICTS = ("no topic", "one topic", "several topics")
_STORED_SHARE = 0.05
# A helper pays from about 500 documents. With many batches, each step keeps all cores busy itself.
FEWEST_TRIPLES, _MOST_BATCHES = 4000, 4


def counted_works(contents: Contents) -> CountedWorks:
    return count_works(contents.texts.documents, contents.subjects, contents.thesaurus)


def prepared_corpus(contents: Contents, works: CountedWorks) -> PreparedCorpus:
    return prepare(contents.texts.documents, works, contents.state.settings)


def _audit(contents: Contents) -> Output:
    return Output(map(contents.objects.put_segment, _segments(contents)))


@contextmanager
def started_early(draft: Draft, wanted: Collection[Step]) -> Iterator[Step]:
    """`AUDIT`. In a build it is computed in a helper process, beside the steps before it."""
    if not _is_worth_a_helper(draft, wanted):
        yield AUDIT
        return
    state, recipe = DetachedState.of(draft), AUDIT.recipe(draft)
    with in_helper(lambda: _segments(Contents(state))) as segments:

        def collected(contents: Contents) -> Output:
            if AUDIT.recipe(draft) != recipe:
                return _audit(contents)
            with progress.task("Finding topics and proposals"):
                return Output(map(contents.objects.put_segment, segments()))

        yield replace(AUDIT, compute=collected)


def _is_worth_a_helper(draft: Draft, wanted: Collection[Step]) -> bool:
    # With an encoder, the audit needs the label vectors that training makes.
    if not {AUDIT, MODEL} <= set(wanted) or draft.settings.encoder:
        return False
    if AUDIT.is_current(draft) or not draft.layers.keys() >= set(AUDIT.inputs):
        return False
    batches = draft.layers["documents"].segments
    is_medium = sum(x.triples for x in batches) >= FEWEST_TRIPLES and len(batches) <= _MOST_BATCHES
    return is_medium and not MODEL.is_current(draft) and can_have_helper()


def _segments(contents: Contents) -> list[Packed]:
    """It writes nothing, so that a helper that outlives a killed writer does no harm."""
    corpus = prepared_corpus(contents, counted_works(contents))
    if not corpus.word_counts.getnnz(axis=1)[corpus.versions].any():
        logger.warning("The documents share too few words for topics.")
        return []
    if not corpus.members.nnz:
        logger.warning("No document has a descriptor, so there are topics but no metrics.")
    with threadpool_limits(1):
        findings = run_audit(corpus, contents.state.settings, stored_label_vectors(contents))
    writer = _Writer(contents, corpus, findings)
    graphs = [x for x in (findings.by_cosine, findings.by_correlation) if len(x.categories)]
    measurements = chain.from_iterable(map(writer.measurements, graphs))
    parts = (writer.topics(), measurements, writer.categories(), writer.proposals())
    ends = accumulate((len(batch.entries) for batch in contents.texts.batches), initial=0)
    shares = (chain.from_iterable(map(writer.shares, range(*span))) for span in pairwise(ends))
    links = (Packed.of_lines(writer.links(graph)) for graph in graphs)
    return [*links, *map(Packed.of_triples, chain(parts, shares))]


class _Writer:
    def __init__(self, contents: Contents, corpus: PreparedCorpus, findings: Findings) -> None:
        self._contents = contents
        self._corpus = corpus
        self._findings = findings
        self._mint = contents.mint
        self._level = str(contents.state.settings.level)
        self._concepts = contents.concept_nodes
        self._works = [contents.document_nodes[row] for row in corpus.versions.tolist()]
        self._topics = [contents.mint("topic", number) for number in range(len(findings.topics))]

    def topics(self) -> Iterator[Triple]:
        for number, topic in enumerate(self._findings.topics):
            yield from describe(
                self._topics[number],
                EKG.Topic,
                (EKG.number, number),
                (RDFS.label, ", ".join(topic.words)),
                (EKG.coherence, topic.coherence),
                (EKG.flag, topic.flag),
                *((EKG.word, word) for word in topic.words),
                *((EKG.evidence, self._works[work]) for work in topic.works),
                *((EKG.nearestDescriptor, self._concepts[c]) for c in topic.descriptors),
            )

    def shares(self, row: int) -> Iterator[Statement]:
        document = self._contents.document_nodes[row]
        for place, (topic, share) in enumerate(m.ranked_row(self._findings.shares, row)):
            if share >= _STORED_SHARE or not place:
                node = below(document, "topic", topic)
                yield from owned(
                    document,
                    EKG.topicShare,
                    node,
                    (EKG.topic, self._topics[topic]),
                    (EKG.score, share),
                )

    def links(self, graph: BipartiteGraph) -> Iterator[str]:
        """As lines, joined from parts that are written once, since there are half a million."""

        def ending(predicate: NamedNode, value: NamedNode | str | float) -> str:
            return f"> {predicate} {as_term(value)} .\n"

        opening, to_score = f"<{self._mint('link').value}/", cache(partial(ending, EKG.score))
        kind, method = ending(RDF.type, EKG.TopicLink), ending(EKG.method, graph.method)
        to_topic = [ending(EKG.topic, topic) for topic in self._topics]
        for category, scores in zip(graph.categories, _as_stored(graph.scores), strict=True):
            concept = self._concepts[category]
            name, to_concept = str(concept), ending(EKG.concept, concept)
            topics = np.flatnonzero(scores > min(graph.thresholds))
            for topic, score in zip(topics.tolist(), scores[topics].tolist(), strict=True):
                link = opening + short_hash(graph.method, name, topic)
                for fact in (kind, to_concept, to_topic[topic], to_score(score), method):
                    yield link + fact

    def measurements(self, graph: BipartiteGraph) -> Iterator[Triple]:
        scores, shuffled = _as_stored(graph.scores), _as_stored(graph.shuffled)
        for threshold in graph.thresholds:
            measured = (metrics(scores > threshold), metrics(shuffled > threshold))
            for metric, value, baseline in zip(_METRICS, *measured, strict=True):
                yield from describe(
                    self._mint("measurement", short_hash(graph.method, metric, threshold)),
                    DQV.QualityMeasurement,
                    (DQV.isMeasurementOf, metric),
                    (DQV.computedOn, self._mint.layer("thesaurus")),
                    (DQV.value, value),
                    (EKG.baseline, baseline),
                    (EKG.threshold, threshold),
                    (EKG.method, graph.method),
                    (EKG.auditLevel, self._level),
                )

    def categories(self) -> Iterator[Triple]:
        graph, sizes = self._findings.by_correlation, m.column_counts(self._corpus.members)
        linked = (graph.scores.round(4) > min(graph.thresholds, default=1)).sum(axis=1)
        degrees = dict(zip(graph.categories.tolist(), linked.tolist(), strict=True))
        for category in np.flatnonzero(sizes).tolist():
            yield from describe(
                self._mint("category", short_hash(self._concepts[category])),
                EKG.Category,
                (EKG.concept, self._concepts[category]),
                (EKG.auditLevel, self._level),
                (EKG.documentCount, int(sizes[category])),
                (
                    EKG.fit,
                    _VERDICTS[min(degrees[category], 2)]
                    if category in degrees
                    else "not enough evidence",
                ),
            )

    def proposals(self) -> Iterator[Statement]:
        for proposal in self._findings.proposals:
            concept = self._concepts[proposal.concept]
            other = None if proposal.other is None else self._concepts[proposal.other]
            code = proposal_code(proposal.kind, concept.value, other.value if other else "")
            node = self._mint("proposal", code)
            rows = self._corpus.versions[list(proposal.works)]
            leading = m.ranked_row(m.Sparse(self._findings.shares[rows].sum(axis=0)), 0)[:2]
            yield from describe(
                node,
                EKG.Proposal,
                (EKG.code, code),
                (EKG.kind, proposal.kind),
                (EKG.concept, concept),
                (EKG.other, other),
                (EKG.score, proposal.score),
                (EKG.reason, proposal.reason),
                *((EKG.evidence, self._works[work]) for work in proposal.works),
                *((EKG.otherEvidence, self._works[work]) for work in proposal.other_works),
                *((EKG.word, word) for word in dict.fromkeys(proposal.words)),
                *((EKG.topic, self._topics[topic]) for topic, _ in leading),
            )
            yield from self._parts(node, concept, proposal)

    def _parts(
        self, node: NamedNode, concept: NamedNode, proposal: Proposal
    ) -> Iterator[Statement]:
        for number, part in enumerate(proposal.parts, start=1):
            part_node = below(node, "part", number)
            yield from owned(
                node,
                EKG.part,
                part_node,
                (RDFS.label, Literal(part.label, language=self._corpus.language)),
                (EKG.concept, concept),
                *((EKG.evidence, self._works[work]) for work in part.works),
            )


def _as_stored(scores: Array) -> Array:
    """Rounded, so that the metrics follow exactly from the stored links."""
    return scores.astype(np.float64).round(4)


def has_read_removed(name: str, contents: Contents, removed: set[tuple[str, str]]) -> bool:
    """True unless the removed documents were added after this layer was made."""
    layer, before = contents.state.layers[name], contents.state.manifest.layers["documents"]
    return is_pruned(layer) or layer.recipe.inputs["documents"] == before.digest


class _AuditStep(Step):
    def recipe(self, state: State) -> Recipe:
        recipe = super().recipe(state)
        return replace(recipe, parameters=recipe.parameters | encoder_parameter(state))


AUDIT = _AuditStep(
    "audit",
    _audit,
    ("structure", "documents", "subjects"),
    settings=("seed", "level", "topic_model", "cleaning", "topics"),
    revision=3,
    learnt_from=partial(has_read_removed, "audit"),
    words_in_triples=True,
    command="audit",
)
