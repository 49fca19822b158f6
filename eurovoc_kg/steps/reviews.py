"""The `reviews` layer, and what verdicts change in the examples that `train` learns from."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.edits.confirmations import AREA as CONFIRMED
from eurovoc_kg.edits.confirmations import confirmations
from eurovoc_kg.edits.review_entries import AREA, reviews
from eurovoc_kg.edits.sealing import follow_documents
from eurovoc_kg.evaluation.reviews import Review, votes
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, RDFS, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter, below, describe, short_hash
from eurovoc_kg.steps.step import Output, Step


def reviewed_subjects(contents: Contents) -> Sparse:
    """Confirmed subjects, or else the given ones as most reviewers corrected them.

    A verdict holds for every language version, and passes from an obsolete concept to its heirs.
    The journal's newest entries count, even if they are not yet in the graph.
    """
    by_work: dict[str, list[tuple[int, int]]] = {}
    thesaurus, subjects, confirmed = contents.thesaurus, contents.subjects, confirmations(contents)
    numbers = thesaurus.numbers
    for (work, iri), balance in votes(reviews(contents)).items():
        if balance and iri in numbers:
            heirs = [x for x in thesaurus.in_use(numbers[iri]) if thesaurus.live[x]]
            by_work.setdefault(work, []).extend((heir, balance) for heir in heirs)
    if not (by_work or contents.state.journal.length(CONFIRMED)):
        return subjects
    rows = []
    for row, entry in enumerate(contents.texts.entries()):
        if found := confirmed.get(entry.key):
            rows.append(sorted(numbers[iri] for iri in found.subjects if iri in numbers))
            continue
        given = subjects.indices[subjects.indptr[row] : subjects.indptr[row + 1]]
        concepts = set(given.tolist() if entry.subjects else ())  # Not those of an undone one.
        for concept, balance in by_work.get(entry.id, ()):
            (concepts.add if balance > 0 else concepts.discard)(concept)
        rows.append(sorted(concepts))
    return m.from_rows(rows, len(thesaurus))


def review_triples(found: Iterable[Review], mint: Minter) -> Iterator[Triple]:
    for review in (x for x in found if x.judgements):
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


def _reviews(contents: Contents) -> Output:
    return Output([contents.objects.put_triples(review_triples(reviews(contents), contents.mint))])


def _follow_documents(draft: Draft, contents: Contents) -> None:
    follow_documents(draft, contents, AREA)


REVIEWS = Step(
    "reviews",
    _reviews,
    optional=("documents",),
    journal=AREA,
    revision=2,
    every_write=True,
    prepare=_follow_documents,
)
