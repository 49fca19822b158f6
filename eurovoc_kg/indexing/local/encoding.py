"""The vectors of texts and concepts. They have no columns if a model has no sentence encoder."""

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.model import Model

_KEYWORD_WEIGHT = 2


def text_vectors(model: Model, features: Features) -> Array:
    if not model.meaning:
        return np.zeros((len(features), 0), np.float32)
    topics, keywords = model.meaning.vectors(model.part_input(features).gists)
    both = topics + _KEYWORD_WEIGHT * keywords
    return np.asarray(both / np.linalg.norm(both, axis=1, keepdims=True))


def concept_vectors(model: Model) -> Array:
    meaning = model.meaning
    return meaning.concepts if meaning else np.zeros((len(model.thesaurus), 0), np.float32)
