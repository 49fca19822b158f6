"""The revision that the decisions make, and what it does to the documents' descriptors."""

from collections.abc import Iterator, Mapping

from eurovoc_kg.audit.changes import name_of
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.edits.decisions import Decision
from eurovoc_kg.graph.contents import Contents


def remarks(revised: Revision, decisions: Mapping[str, Decision], language: str) -> Iterator[str]:
    """Sentences on what is left out of the revision, or lost by it."""
    thesaurus = revised.plan.thesaurus
    for code, why in revised.plan.obstacles.items():
        words = decisions[code].change.in_words(thesaurus, language)
        yield f"The accepted proposal to {words} ({code}) is not applied: {why}."
    for pair in sorted(revised.related_before - revised.related):
        if pair[0] < pair[1] and revised.successors.keys().isdisjoint(pair):
            names = " and ".join(name_of(iri, thesaurus, language) for iri in pair)
            yield f"{names} lose their RT link, as one is now under the other."
    for label, change in revised.created.values():
        for (_, text), holder in revised.taken_labels(change).items():
            name = name_of(holder, thesaurus, language)
            yield f"“{label}” does not get the label “{text}”, which is the name of {name}."


def relabelling(contents: Contents, revised: Revision) -> list[tuple[str, str, str]]:
    """Each work's id with an old descriptor and its new one. Either may be empty."""
    subjects, iris = contents.subjects, contents.thesaurus.iris
    changes = (
        (entry.id, old, new)
        for row, entry in enumerate(contents.texts.entries())
        for old, new in revised.relabelled(
            entry.id, (iris[c] for c, _ in m.ranked_row(subjects, row))
        )
    )
    return list(dict.fromkeys(changes))


def revised_subjects(
    contents: Contents, revised: Revision, works: list[str], subjects: Sparse
) -> Sparse:
    """`subjects`, which has a row for each of `works`, with new concepts as further columns."""
    iris = contents.thesaurus.iris
    numbers = {iri: number for number, iri in enumerate([*iris, *revised.created])}
    rows = []
    for row, work in enumerate(works):
        before = [iris[concept] for concept, _ in m.ranked_row(subjects, row)]
        after = [iri for iri in before if iri not in revised.successors]
        rows.append(
            [
                numbers[iri]
                for iri in after + [new for _, new in revised.relabelled(work, before) if new]
            ]
        )
    return m.from_rows(rows, len(numbers))
