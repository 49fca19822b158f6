"""The `confirmations` layer: who settled a document's subjects, when, and what was suggested.

The `sheets` layer has the subjects that were settled for documents which are not stored yet.
"""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode

from eurovoc_kg.edits import sheet_rows
from eurovoc_kg.edits.confirmations import AREA, Confirmation, confirmations
from eurovoc_kg.edits.sealing import seal_entries
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.graph.terms import Minter, below, describe, owned, short_hash
from eurovoc_kg.steps.step import Output, Step

# Small segments, so that the store replaces little when one more document is confirmed.
_PER_SEGMENT = 50


def _triples(confirmation: Confirmation, mint: Minter) -> Iterator[Statement]:
    node = mint("confirmation", *confirmation.key)
    yield from describe(
        node,
        EKG.Confirmation,
        (EKG.confirmed, mint.document(confirmation.key)),
        (DCT.creator, confirmation.who),
        (PROV.generatedAtTime, Literal(confirmation.time, datatype=XSD.dateTime)),
    )
    for concept in (*confirmation.subjects, *confirmation.rejected):
        outcome = "suggested" if concept in confirmation.suggested else "added"
        yield from owned(
            node,
            EKG.choice,
            below(node, "choice", short_hash(concept)),
            (EKG.concept, NamedNode(concept)),
            (EKG.outcome, outcome if concept in confirmation.subjects else "rejected"),
            (EKG.wasSelected, concept in confirmation.selected),
        )


def _confirmations(contents: Contents) -> Output:
    found = list(confirmations(contents).values())
    parts = (found[start : start + _PER_SEGMENT] for start in range(0, len(found), _PER_SEGMENT))
    triples = ((x for each in part for x in _triples(each, contents.mint)) for part in parts)
    return Output(list(map(contents.objects.put_triples, triples)))


def _seal_late_entries(draft: Draft, contents: Contents) -> None:
    """A server may have confirmed a document just as another program removed it."""
    if not CONFIRMATIONS.is_current(draft):
        draft.afterwards.append(seal_entries)


CONFIRMATIONS = Step(
    "confirmations",
    _confirmations,
    optional=("structure", "documents"),
    journal=AREA,
    every_write=True,
    prepare=_seal_late_entries,
)


def _waiting_rows(contents: Contents) -> Output:
    # Not dct:identifier and dct:subject, by which queries find stored documents.
    triples = (
        triple
        for entry, row in sheet_rows.waiting_rows(contents.state.journal)
        for triple in describe(
            contents.mint("waiting-row", entry.key),
            EKG.WaitingRow,
            (EKG.awaitedId, row.id),
            (DCT.creator, entry.who),
            (PROV.generatedAtTime, Literal(entry.time, datatype=XSD.dateTime)),
            *((EKG.chosenSubject, NamedNode(iri)) for iri in row.descriptors),
        )
    )
    return Output([contents.objects.put_triples(triples)])


SHEETS = Step("sheets", _waiting_rows, journal=sheet_rows.AREA, every_write=True)
