"""The `decisions` layer: the journal's decisions, edits and notes on proposals, as triples."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.audit.changes import Change, capitalised
from eurovoc_kg.edits.decisions import AREA, forget_works, standing
from eurovoc_kg.edits.proposal_edits import standing_edits, standing_notes
from eurovoc_kg.evaluation.reviews import reviewer_key
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, RDFS, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Value, describe, short_hash
from eurovoc_kg.steps.step import Output, Step

_Facts = Iterator[tuple[NamedNode, Value]]


def _decisions(contents: Contents) -> Output:
    thesaurus = contents.thesaurus if "structure" in contents.state.layers else None
    journal, mint = contents.state.journal, contents.mint

    def triples() -> Iterator[Triple]:
        for code, (change, accepted, who, time, reason) in standing(journal).items():
            yield from describe(
                mint("decision", code),
                EKG.Decision,
                (EKG.proposal, mint("proposal", code)),
                (EKG.accepted, accepted),
                (EKG.reason, reason or f"{capitalised(change.in_words(thesaurus))}."),
                *_of_change(change),
                *_made_by(who, time),
            )
        for code, (change, _, is_own, who, time) in standing_edits(journal).items():
            yield from describe(
                mint("edit", code),
                EKG.Edit,
                (EKG.editOf, mint("proposal", code)),
                (EKG.code, code),
                (EKG.ownProposal, is_own),
                *_of_change(change),
                *_made_by(who, time),
            )
        for code, notes in standing_notes(journal).items():
            for text, who, time in notes:
                yield from describe(
                    mint("note", code, short_hash(reviewer_key(who))),
                    EKG.Note,
                    (EKG.noteOn, mint("proposal", code)),
                    (EKG.code, code),
                    (RDFS.comment, text),
                    *_made_by(who, time),
                )

    return Output([contents.objects.put_triples(triples())])


def _of_change(change: Change) -> _Facts:
    yield EKG.kind, change.kind
    yield EKG.concept, NamedNode(change.concept) if change.concept else None
    yield EKG.other, NamedNode(change.other) if change.other else None
    for link, texts in (
        (EKG.newLabel, change.labels),
        (EKG.newVariant, change.variants),
        (EKG.newDefinition, [change.definition]),
    ):
        yield from ((link, Literal(x, language=change.language or None)) for x in texts if x)
    yield from ((EKG.newEquivalent, Literal(y, language=x)) for x, y in change.equivalents.items())


def _made_by(who: str, time: str) -> _Facts:
    yield DCT.creator, who
    yield PROV.generatedAtTime, Literal(time, datatype=XSD.dateTime)


def _forget_removed(draft: Draft, contents: Contents) -> None:
    if draft.removed:
        forget_works(draft, {work for work, _ in draft.removed} - contents.versions.keys())


DECISIONS = Step(
    "decisions",
    _decisions,
    revision=3,
    every_write=True,
    optional=("structure",),
    journal=AREA,
    prepare=_forget_removed,
)
