"""What the local layer keeps of a text. It is worked out once, since it is the slow part."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self
from unicodedata import normalize

import numpy as np
from scipy.sparse import issparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.part import project
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

GRAM_COLUMNS = 1 << 20
_GRAM_LENGTHS = (4, 5)
_OPENING = 3000
_TITLE_WEIGHT = 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Key(NamedTuple):
    id: str
    language: str
    fingerprint: str

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.language


def key_of(document: Listed) -> Key:
    return Key(*document.key, document.fingerprint)


@dataclass(frozen=True)
class Described:
    """Texts as the local layer sees them. Every field has a row for each."""

    scores: Sparse
    """The base's probabilities."""
    labels: Sparse
    """How often each concept's labels occur. Early ones count more."""
    terms: Sparse
    """The base's unit vectors, in which translations meet and formulae weigh little."""
    grams: Sparse
    """Counts of hashed character n-grams, which need no knowledge of the language."""
    vectors: Array
    """From the base's encoder; zeros if it was not asked. Without one, there are no columns."""
    languages: Array

    @classmethod
    def of(cls, features: Features, scores: Sparse, vectors: Array) -> Self:
        grams = m.stacked(map(_grams, features.documents), GRAM_COLUMNS)
        languages = np.array([document.language for document in features.documents], dtype=str)
        return cls(scores, features.early_matches, features.term_vectors, grams, vectors, languages)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(
            *(m.stacked(x, x[0].shape[1]) if issparse(x[0]) else np.concatenate(x) for x in columns)
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice | Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Examples:
    """Documents with the subjects that people gave them, the oldest first."""

    keys: list[Key]
    texts: Described
    subjects: Sparse

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)([self.keys[row] for row in rows], self.texts[rows], self.subjects[rows])

    @cached_property
    def languages(self) -> set[str]:
        return {language for _, language, _ in self.keys}

    def followed_by(self, later: Self, most: int) -> Self:
        """The last `most` of both. A later example replaces one of the same text."""
        texts = {text for _, _, text in later.keys}
        kept = self[np.flatnonzero([text not in texts for _, _, text in self.keys])]
        subjects = m.stacked([kept.subjects, later.subjects], later.subjects.shape[1])
        both = type(self)(
            kept.keys + later.keys, Described.joined([kept.texts, later.texts]), subjects
        )
        return both[np.arange(len(both))[-most:]]

    def members(self, thesaurus: Thesaurus) -> dict[str, Any]:
        about = {"iris": thesaurus.iris, "keys": self.keys, "subjects": self.subjects}
        return about | vars(self.texts)

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        """The stored examples, mapped to `thesaurus`, which may be newer than they are."""
        now = (thesaurus.numbers.get(iri) for iri in archive["iris"])
        same = m.from_rows([[] if n is None else [n] for n in now], len(thesaurus))
        heirs = m.scale_columns(same + same @ thesaurus.links("successors"), thesaurus.live)
        scores, labels = (project(archive[name], heirs) for name in ("scores", "labels"))
        return cls(
            [Key(*key) for key in archive["keys"]],
            Described(scores, labels, *(archive[field.name] for field in fields(Described)[2:])),
            m.binary(archive["subjects"] @ heirs),
        )


def _grams(document: Document) -> Sparse:
    stop_words = general_stop_words(document.language)
    title = _hashes(document.title[:_OPENING], stop_words)
    body = _hashes(document.text.removeprefix(document.title)[:_OPENING], stop_words)
    columns = np.concatenate([*[title] * _TITLE_WEIGHT, body])
    return m.from_cells(np.zeros(len(columns)), columns, (1, GRAM_COLUMNS))


def _hashes(text: str, stop_words: frozenset[str]) -> Array:
    """The column of each n-gram of the text's words."""
    kept = (x for x in LETTERS.findall(normalize("NFC", text).lower()) if x not in stop_words)
    words = folded(f" {' '.join(kept)} ")
    letters = np.frombuffer(words.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes, found = np.zeros(len(letters) + 1, np.uint64), []
    for length in range(1, max(_GRAM_LENGTHS) + 1):
        hashes = (hashes[:-1] + letters[length - 1 :]) * _MULTIPLIER
        found += [hashes] if length in _GRAM_LENGTHS else []
    return (np.concatenate(found) >> np.uint64(40)) % np.uint64(GRAM_COLUMNS)
