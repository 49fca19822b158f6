"""The `decisions` layer: the journal's decisions on proposals, as triples."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.edits.decisions import AREA, forget_works, standing
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.steps.step import Output, Step


def _decisions(contents: Contents) -> Output:
    thesaurus = contents.thesaurus if "structure" in contents.state.layers else None

    def triples() -> Iterator[Triple]:
        for code, (change, accepted, who, time, reason) in standing(contents.state.journal).items():
            words = change.in_words(thesaurus)
            yield from describe(
                contents.mint("decision", code),
                EKG.Decision,
                (EKG.proposal, contents.mint("proposal", code)),
                (EKG.accepted, accepted),
                (EKG.kind, change.kind),
                (EKG.concept, NamedNode(change.concept) if change.concept else None),
                (EKG.other, NamedNode(change.other) if change.other else None),
                (EKG.reason, reason or f"{words[0].upper()}{words[1:]}."),
                (DCT.creator, who),
                (PROV.generatedAtTime, Literal(time, datatype=XSD.dateTime)),
            )

    return Output([contents.objects.put_triples(triples())])


def _forget_removed(draft: Draft, contents: Contents) -> None:
    if draft.removed:
        forget_works(draft, {work for work, _ in draft.removed} - contents.versions.keys())


DECISIONS = Step(
    "decisions",
    _decisions,
    revision=2,
    every_write=True,
    optional=("structure",),
    journal=AREA,
    prepare=_forget_removed,
)
