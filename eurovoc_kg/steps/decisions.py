"""The `decisions` layer, and the revision of the thesaurus that the accepted ones make."""

from collections.abc import Iterator
from dataclasses import asdict

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg import matrices as m
from eurovoc_kg.audit.revision import Change, Revision
from eurovoc_kg.errors import InputError
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, XSD
from eurovoc_kg.graph.pruning import is_pruned
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.steps.step import Inputs, Output, Step

AREA = "proposals"


def decision_on(inputs: Inputs, code: str, accepted: bool) -> dict[str, object]:
    """What the journal keeps: all that is needed to apply the proposal once its audit is gone."""
    earlier = {entry.key: entry.content for entry in inputs.state.journal.latest(AREA)}
    found = inputs.ask("pipeline/proposal", ["audit", "documents"], code=code)
    if not found and code not in earlier:
        raise InputError(
            f"There is no proposal {code!r}. `eurovoc-kg query proposal-queue` lists them."
        )
    if not found:
        return {**earlier[code], "accepted": accepted}
    parts: dict[Literal, list[str]] = {}
    for *_, label, work in found.terms:
        if label is not None and work is not None:
            parts.setdefault(label, []).append(work.value)
    first = next(iter(found))
    if (
        accepted
        and first["kind"] in ("split", "new-concept")
        and is_pruned(inputs.state.layers["audit"])
    ):
        raise InputError(f"Documents behind {code} may have changed. Run `eurovoc-kg audit` first.")
    language = next((label.language for label in parts), None) or "en"
    change = Change(
        code,
        first["kind"],
        first["concept"],
        first["other"],
        [x.value for x in parts],
        list(parts.values()),
        language,
    )
    return {"accepted": accepted, "reason": first["reason"], "change": asdict(change)}


def revision(inputs: Inputs) -> Revision:
    entries = inputs.state.journal.latest(AREA)
    changes = [Change(**entry.content["change"]) for entry in entries if entry.content["accepted"]]
    return Revision(inputs.thesaurus, changes, lambda name: inputs.mint("concept", name).value)


def relabelling(inputs: Inputs, revised: Revision) -> list[tuple[str, str | None, str]]:
    """Each work's id with an old descriptor and its new one."""
    subjects, iris = inputs.subjects, inputs.thesaurus.iris
    changes = (
        (entry.id, old, new)
        for row, entry in enumerate(inputs.texts.entries())
        for old, new in revised.relabelled(
            entry.id, (iris[c] for c, _ in m.ranked_row(subjects, row))
        )
    )
    return list(dict.fromkeys(changes))


def revised_subjects(
    inputs: Inputs, revised: Revision, works: list[str], subjects: Sparse
) -> Sparse:
    """`subjects`, which has a row for each of `works`, with new concepts as further columns."""
    iris = inputs.thesaurus.iris
    numbers = {iri: number for number, iri in enumerate([*iris, *revised.created])}
    rows = []
    for row, work in enumerate(works):
        before = [iris[concept] for concept, _ in m.ranked_row(subjects, row)]
        after = [iri for iri in before if iri not in revised.successors]
        rows.append(
            [numbers[iri] for iri in after + [new for _, new in revised.relabelled(work, before)]]
        )
    return m.from_rows(rows, len(numbers))


def _decisions(inputs: Inputs) -> Output:
    def triples() -> Iterator[Triple]:
        for code, content, who, time in inputs.state.journal.latest(AREA):
            change = content["change"]
            yield from describe(
                inputs.mint("decision", code),
                EKG.Decision,
                (EKG.proposal, inputs.mint("proposal", code)),
                (EKG.accepted, content["accepted"]),
                (EKG.kind, change["kind"]),
                (EKG.concept, change["concept"] and NamedNode(change["concept"])),
                (EKG.other, change["other"] and NamedNode(change["other"])),
                (EKG.reason, content["reason"]),
                (DCT.creator, who),
                (PROV.generatedAtTime, Literal(time, datatype=XSD.dateTime)),
            )

    return Output([inputs.objects.put_triples(triples())])


DECISIONS = Step("decisions", _decisions, (), journal=AREA)
