"""Learning from the newest confirmations in memory, without waiting for the writer's lock."""

from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.edits.confirmations import confirmations
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.indexing.local.model import additions, with_local_layer
from eurovoc_kg.steps.house_rules import BASE
from eurovoc_kg.steps.model import MODEL, base_model, trained_model, with_rules
from eurovoc_kg.steps.reviews import reviewed_subjects
from eurovoc_kg.steps.subjects import SUBJECTS


class Learnt(NamedTuple):
    indexer: Indexer
    examples: str
    """A digest of the texts and subjects that it learnt from."""


def learn(contents: Contents, stored: Indexer, earlier: Learnt | None) -> Learnt | None:
    """An indexer that knows the journal's newest entries; None if the `stored` one does.

    Over a base, it is what `train` would store. Without one, `train` is slow, so a local layer of
    the confirmed documents corrects the workspace's own model. `earlier` is of the same models.
    """
    state, confirmed = contents.state, confirmations(contents)
    is_stored = MODEL.is_current(state) and SUBJECTS.is_current(state)
    if is_stored or not (contents.versions if BASE in state.layers else confirmed):
        return None
    subjects, texts = reviewed_subjects(contents), list(contents.fingerprints.items())
    if BASE not in state.layers:
        subjects = m.scale_rows(subjects, np.array([key in confirmed for key, _ in texts]))
    cells = zip(m.cell_rows(subjects).tolist(), subjects.indices.tolist(), strict=True)
    examples = digest_of([(texts[row], concept) for row, concept in cells])
    if earlier and earlier.examples == examples:
        return earlier
    if BASE in state.layers and not earlier:
        model = trained_model(contents)  # It takes up the stored layer's examples.
    else:
        base = base_model(contents) if BASE in state.layers else stored.model
        layer = additions(earlier.indexer.model)[0] if earlier else None
        known = layer.examples if layer else None
        model = with_local_layer(base, contents.texts.documents, subjects, known)
    return Learnt(Indexer(with_rules(contents, model)), examples)
