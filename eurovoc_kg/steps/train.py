"""The `model` layer: an indexer trained on the documents that have descriptors.

Reviewers' verdicts correct those descriptors first.
"""

from eurovoc_kg.indexing.model import WORD_LIBRARIES
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.steps import reviews
from eurovoc_kg.steps.step import Inputs, Output, Step


def _train(inputs: Inputs) -> Output:
    subjects = reviews.reviewed_subjects(inputs, inputs.subjects)
    state = inputs.state
    model = train_model(
        inputs.texts.documents, subjects, inputs.thesaurus, state.settings, state.root
    )
    return Output([], {"model": inputs.objects.put_archive(model.members())})


TRAIN = Step(
    "model",
    _train,
    ("structure", "documents", "subjects"),
    ("seed", "indexer", "formula"),
    libraries=WORD_LIBRARIES,
    journal=reviews.AREA,
)
