"""How many of the pairs that brute force finds on EURLEX57K dev the search finds.

Run: python benchmarks/near_duplicates.py
"""

import numpy as np
from measure import DATA
from sklearn.feature_extraction.text import CountVectorizer

from eurovoc_kg import Corpus
from eurovoc_kg.similarity.duplicates import THRESHOLD, near_duplicates
from eurovoc_kg.text.batched_documents import BatchedDocuments


def brute_force(texts: list[str]) -> set[tuple[int, int]]:
    """Every pair, on the words themselves: it shares no code and no hashes with the search."""
    runs = CountVectorizer(
        token_pattern=r"[^\W_]+", ngram_range=(5, 5), binary=True, dtype=np.int32
    )
    matrix = runs.fit_transform(texts)
    sizes, transposed = matrix.getnnz(axis=1), matrix.T.tocsr()
    pairs: set[tuple[int, int]] = set()
    for start in range(0, len(texts), 500):
        shared = (matrix[start : start + 500] @ transposed).toarray()
        overlap = shared / (sizes[start : start + 500, None] + sizes - shared)
        close = np.argwhere(overlap >= THRESHOLD).tolist()
        pairs.update((start + row, other) for row, other in close if start + row < other)
    return pairs


def main() -> None:
    acts = BatchedDocuments.of(Corpus([DATA / "eurlex57k" / "dev.jsonl.gz"]))
    expected = brute_force([act.text for act in acts])
    for seed in range(3):
        found = {pair[:2] for pair in near_duplicates(acts, seed) if pair.overlap >= THRESHOLD}
        print(
            f"dev, seed {seed}: {len(found & expected):,} of {len(expected):,} pairs "
            f"({len(found & expected) / len(expected):.1%}), {len(found - expected)} false"
        )


if __name__ == "__main__":
    main()
