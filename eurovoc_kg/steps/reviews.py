"""The `reviews` layer, and what verdicts change in the examples that `train` learns from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.edits import review_entries
from eurovoc_kg.edits.sealing import unseal_reviews
from eurovoc_kg.evaluation.reviews import Review, votes
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, RDFS, XSD
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.terms import Minter, below, describe, short_hash
from eurovoc_kg.steps.step import Contents, Output, Step

AREA = review_entries.AREA


def reviewed_subjects(inputs: Contents, subjects: Sparse) -> Sparse:
    """`subjects` with what most reviewers called good, and without what most called wrong.

    A verdict holds for every language version, and passes from an obsolete concept to its heirs.
    """
    by_work: dict[str, list[tuple[int, int]]] = {}
    thesaurus = inputs.thesaurus
    for (work, iri), balance in votes(_of_held_documents(inputs)).items():
        if balance and iri in thesaurus.numbers:
            concept = thesaurus.numbers[iri]
            heirs = (
                [concept] if thesaurus.live[concept] else thesaurus.linked("successors", concept)
            )
            by_work.setdefault(work, []).extend((heir, balance) for heir in heirs)
    if not by_work:
        return subjects
    rows = []
    for row, entry in enumerate(inputs.texts.entries()):
        concepts = set(subjects.indices[subjects.indptr[row] : subjects.indptr[row + 1]].tolist())
        for concept, balance in by_work.get(entry.id, ()):
            (concepts.add if balance > 0 else concepts.discard)(concept)
        rows.append(sorted(concepts))
    return m.from_rows(rows, len(thesaurus))


def review_triples(reviews: Iterable[Review], mint: Minter) -> Iterator[Triple]:
    for review in reviews:
        node = mint("review", short_hash(review.id, review.language, review.who))
        yield from describe(
            node,
            EKG.Review,
            (EKG.reviewed, mint.document((review.id, review.language))),
            (DCT.creator, review.who),
            (EKG.blind, review.blind),
        )
        for concept, (verdict, comment, time) in review.judgements.items():
            judgement = below(node, "judgement", short_hash(concept))
            yield Triple(node, EKG.judgement, judgement)
            yield from describe(
                judgement,
                EKG.Judgement,
                (EKG.concept, NamedNode(concept)),
                (EKG.verdict, verdict and verdict.value),
                (RDFS.comment, comment),
                (EKG.suggestedRank, review.rank(concept)),
                (EKG.wasAssigned, concept in review.assigned),
                (PROV.generatedAtTime, Literal(time, datatype=XSD.dateTime)),
            )


def _of_held_documents(inputs: Contents) -> list[Review]:
    entries = inputs.state.journal.entries(AREA)
    held = review_entries.held_texts(inputs.texts) if entries else {}
    return review_entries.recorded_reviews(entries, held)


def _reviews(inputs: Contents) -> Output:
    if isinstance(inputs.state, Draft):
        unseal_reviews(inputs.state.journal, inputs.texts)
        review_entries.tie_to_texts(inputs.state, inputs.texts)
    triples = review_triples(_of_held_documents(inputs), inputs.mint)
    return Output([inputs.objects.put_triples(triples)])


class _FollowingDocuments(Step):
    """It is redone when the documents change, and unlike other steps can do without any."""

    def recipe(self, state: State) -> Recipe:
        documents = state.layers.get("documents")
        inputs = {"documents": documents.digest} if documents else {}
        return replace(super().recipe(state), inputs=inputs)


REVIEWS = _FollowingDocuments("reviews", _reviews, (), revision=2, journal=AREA)
