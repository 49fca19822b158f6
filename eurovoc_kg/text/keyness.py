"""Dunning's log-likelihood test: how much more a text uses a word than a reference does."""

import numpy as np
import numpy.typing as npt

from eurovoc_kg.base.matrices import Array, Sparse, cell_rows, with_values


def log_likelihood(
    count: npt.ArrayLike,
    length: npt.ArrayLike,
    reference_count: npt.ArrayLike,
    reference_length: npt.ArrayLike,
) -> Array:
    """G² of the two-by-two table, negative where the text uses the word less than expected."""
    a, n, b, m = (
        np.asarray(x, dtype=np.float64) for x in (count, length, reference_count, reference_length)
    )
    rate = (a + b) / np.maximum(n + m, 1)
    cells = ((a, n * rate), (b, m * rate), (n - a, n * (1 - rate)), (m - b, m * (1 - rate)))
    total = sum(
        seen * np.log(np.maximum(seen, 1e-12) / np.maximum(due, 1e-12)) for seen, due in cells
    )
    return np.asarray(2 * total * np.sign(a - n * rate))


def keyness(counts: Sparse, reference: Array, lengths: Array) -> Sparse:
    """The keyness of each term of each text, against the reference's count of each term."""
    lengths = lengths[cell_rows(counts)]
    scores = log_likelihood(counts.data, lengths, reference[counts.indices], reference.sum())
    return with_values(counts, np.maximum(scores, 0))
