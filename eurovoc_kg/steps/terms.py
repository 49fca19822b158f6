"""The `terms` layer: proposals of new concepts and synonyms, with their evidence."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pyoxigraph import Literal

from eurovoc_kg.audit.terms.indexing import Indexing
from eurovoc_kg.audit.terms.proposing import propose_terms
from eurovoc_kg.audit.terms.ranking import NewTerm
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.edits.confirmations import confirmations
from eurovoc_kg.edits.proposal_edits import proposal_code
from eurovoc_kg.edits.review_entries import reviews
from eurovoc_kg.evaluation.reviews import Verdict
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.graph.terms import below, describe, owned
from eurovoc_kg.steps import mappings
from eurovoc_kg.steps.audit import AUDIT, has_read_removed
from eurovoc_kg.steps.model import stored_label_vectors
from eurovoc_kg.steps.step import Output

_EVIDENCE = 5


def _terms(contents: Contents) -> Output:
    found = propose_terms(
        contents.texts.documents,
        contents.thesaurus,
        Indexing(contents.subjects, *_corrections(contents)),
        stored_label_vectors(contents),
        mappings.linked_vocabularies(contents),
        mappings.current_mappings(contents),
    )
    triples = (triple for term in found for triple in _triples(term, contents))
    return Output([contents.objects.put_triples(triples)])


def _corrections(contents: Contents) -> list[Sparse]:
    """Documents by concepts: what people added, rejected and found too general."""
    added, rejected, too_general = cells = [list[tuple[str, str]]() for _ in range(3)]
    for confirmed in confirmations(contents).values():
        # Without suggestions, as from a sheet, every subject would count as added.
        added += ((confirmed.id, iri) for iri in confirmed.added if confirmed.suggested)
        rejected += ((confirmed.id, iri) for iri in confirmed.rejected)
    for review in reviews(contents):
        for iri, verdict in review.verdicts.items():
            if verdict == Verdict.GOOD and iri not in (*review.suggested, *review.assigned):
                added.append((review.id, iri))
            elif verdict in (Verdict.RELATED, Verdict.BAD):
                rejected.append((review.id, iri))
            elif verdict == Verdict.BROADER:
                too_general.append((review.id, iri))
    return [_by_document(x, contents) for x in cells]


def _by_document(cells: list[tuple[str, str]], contents: Contents) -> Sparse:
    """What is said of a work and a live descriptor holds for all the work's versions."""
    thesaurus, rows = contents.thesaurus, [set[int]() for _ in contents.document_nodes]
    for work, iri in cells:
        if (concept := thesaurus.numbers.get(iri)) is not None and thesaurus.live[concept]:
            for row in contents.versions.get(work, {}).values():
                rows[row].add(concept)
    return m.from_rows(rows, len(thesaurus))


def _triples(term: NewTerm, contents: Contents) -> Iterator[Statement]:
    def tagged(text: str, language: str = term.language) -> Literal | None:
        return Literal(text, language=language) if text else None

    concept, parent = (
        None if x is None else contents.concept_nodes[x] for x in (term.concept, term.parent)
    )
    documents = [contents.document_nodes[row] for row in term.rows]
    code = proposal_code(term.kind, concept.value if concept else "", "", term.label)
    node = contents.mint("proposal", code)
    yield from describe(
        node,
        EKG.Proposal,
        (EKG.code, code),
        (EKG.kind, term.kind),
        (EKG.concept, concept),
        (EKG.other, parent),
        (EKG.score, term.score),
        (EKG.reason, term.reason),
        (EKG.definition, tagged(term.definition)),
        *((EKG.evidence, document) for document in documents[:_EVIDENCE]),
        *((EKG.example, tagged(sentence)) for sentence in term.examples),
        *((EKG.variant, tagged(variant)) for variant in dict.fromkeys(term.variants)),
        *((EKG.equivalent, tagged(text, x)) for x, text in sorted(term.equivalents.items())),
    )
    yield from owned(
        node,
        EKG.part,
        below(node, "part", 1),
        (RDFS.label, tagged(term.label)),
        (EKG.concept, concept or parent),
        *((EKG.evidence, document) for document in documents),
    )
    for year, (count, share) in term.years.items():
        facts = (EKG.year, year), (EKG.documentCount, count), (EKG.share, share)
        yield from owned(node, EKG.yearCount, below(node, "year", year), *facts)


# It has the audit's inputs and command, and is withheld like it.
TERMS = replace(
    AUDIT,
    layer="terms",
    compute=_terms,
    optional=("confirmations", "reviews", mappings.LAYER),
    learnt_from=partial(has_read_removed, "terms"),
    settings=(),
    revision=1,
)
