"""The `model` layer: an indexer trained on the documents that have descriptors.

Reviewers' verdicts correct those descriptors first.
"""

from pathlib import Path

from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.indexing.model import WORD_LIBRARIES, Model
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.steps import reviews
from eurovoc_kg.steps.step import Contents, Output, Step


def training_subjects(inputs: Contents) -> Sparse:
    """Documents by concepts: what people assigned, as reviewers corrected it."""
    return reviews.reviewed_subjects(inputs, inputs.subjects)


def trained_model(inputs: Contents, folder: Path | None = None) -> Model:
    """A model of the workspace's documents. Their counts wait on disk, in `folder`."""
    documents, subjects = inputs.texts.documents, training_subjects(inputs)
    return train_model(documents, subjects, inputs.thesaurus, inputs.state.settings, folder)


def _train(inputs: Contents) -> Output:
    model = trained_model(inputs, inputs.state.root)
    return Output([], {"model": inputs.objects.put_archive(model.members())})


def _learnt_from(inputs: Contents, removed: set[tuple[str, str]]) -> bool:
    stored = inputs.objects.archive(inputs.state.layers["model"].files["model"])
    seen = {work for work, _, _ in stored["training/keys"]}.union(stored["training/translated"])
    return any(work in seen for work, _ in removed)


TRAIN = Step(
    "model",
    _train,
    ("structure", "documents", "subjects"),
    ("seed", "indexer", "formula"),
    libraries=WORD_LIBRARIES,
    journal=reviews.AREA,
    learnt_from=_learnt_from,
)
