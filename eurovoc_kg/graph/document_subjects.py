"""What each document is about: by people if they have said so, and otherwise by the indexer."""

from itertools import chain

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.statements import pairs_in


@cached
def document_subjects(contents: Contents) -> Sparse:
    """Documents by concepts: those that people assigned, or else the selected suggestions."""
    assigned, layers = contents.subjects, contents.state.layers
    is_open = np.diff(assigned.indptr) == 0
    if "suggestions" not in layers or not is_open.any():
        return assigned
    entries, numbers = list(contents.texts.entries()), contents.thesaurus.numbers
    rows = {str(contents.mint.document(entries[x].key)): x for x in np.flatnonzero(is_open)}
    for segment in layers["confirmations"].segments if "confirmations" in layers else ():
        for _, document in pairs_in(contents.objects.lines(segment.file), EKG.confirmed):
            rows.pop(document, None)
    needed = set(layers["suggestions"].segments)
    for batch in contents.texts.batches:
        if not is_open[contents.texts.rows(batch, range(len(batch.entries)))].any():
            needed.difference_update(contents.segments_of("suggestions", batch))
    every = chain.from_iterable(contents.shared(_selected, (), x.file) for x in needed)
    found = [(rows[x], numbers[concept], score) for x, concept, score in every if x in rows]
    *cells, scores = np.array(found).reshape(-1, 3).T
    return assigned + m.from_cells(cells[0], cells[1], assigned.shape, scores)


def _selected(contents: Contents, segment: str) -> list[tuple[str, str, float]]:
    """Documents as they are written, with concepts and scores. A query takes 30 times as long."""
    lines = list(contents.objects.lines(segment))
    concepts, scores, selected = (
        dict(pairs_in(lines, x)) for x in (EKG.concept, EKG.score, EKG.selected)
    )
    return [
        (document, concepts[node][1:-1], float(scores[node].split('"')[1]))
        for document, node in pairs_in(lines, EKG.suggestion)
        if selected.get(node, "").startswith('"true"')
    ]
