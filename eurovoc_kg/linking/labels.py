"""How alike the labels of two vocabularies are in one language."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

Pair = tuple[int, int]
"""One of our concepts, and one of the other vocabulary."""

_WORD = re.compile(rf"{WORD.pattern}[+#]*")
_QUALIFIER = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")
_LONGEST_ACRONYM = 5
_NEAREST = 5
_LEAST_COSINE = 0.55
# A label that this many concepts share says nothing about any of them.
_MOST_HOMONYMS = 25


class Form(IntEnum):
    """What two labels have in common, from the most to the least."""

    WORDS = 0
    STEMS = 1
    STEMS_WITHOUT_QUALIFIER = 2
    LETTERS = 3


_FORM_WEIGHTS = (1.0, 0.9, 0.7, 0.4)
# By how many of the two labels are not the preferred one.
_ROLE_WEIGHTS = (1.0, 0.7, 0.3)


class LabelAgreement(NamedTuple):
    strength: float
    form: Form
    alternatives: int
    """How many of the two labels are not the preferred one."""


class NormalizedLabel(NamedTuple):
    concept: int
    is_alternative: bool
    stems: tuple[str, ...]
    """Without the qualifier."""
    spelling: tuple[str, ...]
    """The words without the qualifier: what homonyms share."""
    keys: tuple[str, str, str]
    """What must be equal for each of the first three values of `Form`."""


_LabelPair = tuple[NormalizedLabel, NormalizedLabel, Form, float]


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def names(vocabulary: Thesaurus, language: str) -> list[NormalizedLabel]:
    stem = stemmer(language)

    def name(label: Label) -> NormalizedLabel:
        whole = words(label.text)
        spelling = tuple(words(_QUALIFIER.sub(" ", label.text)) or whole)
        bare = tuple(map(stem, spelling))
        # Joined, since compounds are written open, closed and with a hyphen.
        keys = "".join(whole), "".join(map(stem, whole)), "".join(bare)
        if any(character.isdigit() for character in label.text):
            keys = " ".join(whole), " ".join(map(stem, whole)), " ".join(bare)
        elif label.text.isupper() and len(label.text) <= _LONGEST_ACRONYM:
            keys = keys[0], label.text, label.text  # REE is not the stem of reed.
        return NormalizedLabel(label.concept, label.role != Role.PREFERRED, bare, spelling, keys)

    labels = (label for label in vocabulary.labels(language) if vocabulary.live[label.concept])
    return [found for found in map(name, labels) if found.stems]


def agreements(
    ours: list[NormalizedLabel], theirs: list[NormalizedLabel]
) -> dict[Pair, LabelAgreement]:
    """For each pair of concepts with similar labels, the strongest agreement of two labels."""
    best: dict[Pair, LabelAgreement] = {}
    for own, other, form, similarity in (*_equal(ours, theirs), *_similar(ours, theirs)):
        alternatives = own.is_alternative + other.is_alternative
        strength = similarity * _FORM_WEIGHTS[form] * _ROLE_WEIGHTS[alternatives]
        pair = own.concept, other.concept
        if pair not in best or strength > best[pair].strength:
            best[pair] = LabelAgreement(strength, form, alternatives)
    return best


def _equal(ours: list[NormalizedLabel], theirs: list[NormalizedLabel]) -> Iterator[_LabelPair]:
    for form in (Form.WORDS, Form.STEMS, Form.STEMS_WITHOUT_QUALIFIER):
        table = grouped((own.keys[form], own) for own in ours)
        for other in theirs:
            if len(equal := table.get(other.keys[form], [])) <= _MOST_HOMONYMS:
                yield from ((own, other, form, 1.0) for own in equal)


def _similar(ours: list[NormalizedLabel], theirs: list[NormalizedLabel]) -> Iterator[_LabelPair]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not ours or not theirs:
        return
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    vectors = vectorizer.fit_transform(" ".join(name.stems) for name in (*ours, *theirs))
    cosines = m.top_products(vectors[len(ours) :], vectors[: len(ours)].T.tocsr(), _NEAREST)
    cells = m.at_least(cosines, _LEAST_COSINE).tocoo()
    for row, column, cosine in zip(cells.row, cells.col, cells.data.tolist(), strict=True):
        yield ours[column], theirs[row], Form.LETTERS, min(cosine, 1.0) ** 2
