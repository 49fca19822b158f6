"""The `model` layer: an indexer trained on the documents that have descriptors.

Reviewers' verdicts correct those descriptors first.
"""

from importlib.metadata import version
from pathlib import Path

from eurovoc_kg.edits.review_entries import AREA
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.indexing.model import WORD_LIBRARIES, Model
from eurovoc_kg.indexing.parts import PARTS
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.steps.reviews import reviewed_subjects
from eurovoc_kg.steps.step import Output, Step

_PART_NAMES = " ".join(part.name for part in PARTS)


def trained_model(contents: Contents, folder: Path | None = None) -> Model:
    """A model of the workspace's documents. Their counts wait on disk, in `folder`."""
    documents, subjects = contents.texts.documents, reviewed_subjects(contents)
    return train_model(documents, subjects, contents.thesaurus, contents.state.settings, folder)


def _train(contents: Contents) -> Output:
    model = trained_model(contents, contents.state.root)
    return Output([], {"model": contents.objects.put_archive(model.members())})


def _learnt_from(contents: Contents, removed: set[tuple[str, str]]) -> bool:
    stored = contents.objects.archive(contents.state.layers["model"].files["model"])
    seen = {work for work, _, _ in stored["training/keys"]}.union(stored["training/translated"])
    return any(work in seen for work, _ in removed)


MODEL = Step(
    "model",
    _train,
    ("structure", "documents", "subjects"),
    settings=("seed", "indexer", "formula"),
    constants=lambda: {x: version(x) for x in WORD_LIBRARIES} | {"parts": _PART_NAMES},
    journal=AREA,
    command="train",
    learnt_from=_learnt_from,
)


@cached
def stored_model(contents: Contents) -> Model:
    archive = contents.objects.archive(MODEL.stored(contents.state).files["model"])
    return Model.load(archive, contents.thesaurus)
