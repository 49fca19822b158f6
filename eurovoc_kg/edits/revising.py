"""The revision that the decisions make, and what it does to the documents' descriptors."""

import logging

from eurovoc_kg.audit.changes import name_of
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.edits.deciding import checked_plan
from eurovoc_kg.edits.decisions import standing
from eurovoc_kg.graph.contents import Contents

logger = logging.getLogger(__name__)


def revision(contents: Contents) -> Revision:
    """The thesaurus after the accepted changes. Raises an error if decisions conflict."""
    decisions, thesaurus = standing(contents.state.journal), contents.thesaurus
    plan = checked_plan(contents, decisions)
    for code, why in plan.obstacles.items():
        words = decisions[code].change.in_words(thesaurus)
        logger.warning("The accepted proposal to %s (%s) is not applied: %s.", words, code, why)
    revised = Revision(plan)
    for pair in sorted(revised.related_before - revised.related):
        if pair[0] < pair[1] and revised.successors.keys().isdisjoint(pair):
            names = (name_of(iri, thesaurus) for iri in pair)
            logger.warning("%s and %s lose their RT link, as one is now under the other.", *names)
    return revised


def relabelling(contents: Contents, revised: Revision) -> list[tuple[str, str | None, str]]:
    """Each work's id with an old descriptor and its new one."""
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
            [numbers[iri] for iri in after + [new for _, new in revised.relabelled(work, before)]]
        )
    return m.from_rows(rows, len(numbers))
