"""The vectors of texts and concepts, from a model's sentence encoder."""

from collections.abc import Sequence

import numpy as np

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.model import Model


def encoder_of(model: Model) -> tuple[str, str]:
    """The encoder's name and revision; both are empty if the model has none."""
    return "", ""


def text_vectors(model: Model, documents: Sequence[Document]) -> Array:
    return np.zeros((len(documents), 0), np.float32)


def concept_vectors(model: Model) -> Array:
    return np.zeros((len(model.thesaurus), 0), np.float32)
