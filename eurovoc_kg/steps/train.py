"""The `model` layer: an indexer trained on the documents that have descriptors."""

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.graph.namespaces import DCT
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.steps.step import Inputs, Output, Step


def _train(inputs: Inputs) -> Output:
    thesaurus = inputs.thesaurus
    subjects = m.scale_columns(inputs.concepts_by_document(DCT.subject, "subjects"), thesaurus.live)
    rows = np.flatnonzero(np.diff(subjects.indptr))
    model = Model.train(
        inputs.analysis.take(rows), subjects[rows], thesaurus, inputs.state.settings
    )
    return Output([], {"model": inputs.objects.put_archive(model.members())})


def stored_model(inputs: Inputs) -> Model:
    inputs.require("model")
    return Model.load(inputs.objects.archive(inputs.state.layers["model"].files["model"]))


TRAIN = Step("model", _train, ("structure", "documents", "subjects"), ("seed", "formula"))
