"""Folds in which a model meets texts unlike those it learnt from, as it will at its users'."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.document import CELEX, Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.gists import Gist
from eurovoc_kg.text.space import TermSpace

_LATER_SHARE = 0.1
_EXCERPT_CHARACTERS = 1500


def distant_folds(
    documents: Sequence[Listed],
    subjects: Sparse,
    times: Array,
    space: TermSpace,
    rng: np.random.Generator,
) -> Iterator[Array]:
    """For each fold, which documents are tested. The others may be learnt from."""
    sectors = np.array([x.id[0] if CELEX.fullmatch(x.id) else "" for x in documents])
    names, sizes = np.unique(sectors, return_counts=True)
    translated = np.array([x.language != space.pivot for x in documents])
    later = times > np.quantile(times, 1 - _LATER_SHARE)
    yield later | translated | (sectors != names[sizes.argmax()])
    # Half of the thesaurus's fields are hidden, with the documents that are mainly about them.
    thesaurus = space.thesaurus
    fields = thesaurus.links("domains" if thesaurus.links("domains").nnz else "top_terms")
    main = (m.scale_columns(subjects, ~thesaurus.places) @ fields).argmax(axis=1)
    distinct, field = np.unique(np.asarray(main).ravel(), return_inverse=True)
    hidden = rng.permutation(len(distinct))[field] % 2 == 0
    yield hidden
    yield ~hidden


def plainly_written(document: Document, gist: Gist) -> Document:
    """An act as a question or a note would have it: no formula in the title, and a short text."""
    start = len(document.text) // 8 if len(document.text) > _EXCERPT_CHARACTERS else 0
    text = document.text[start : start + _EXCERPT_CHARACTERS]
    return replace(document, title=document.title and gist.topic, text=text)
