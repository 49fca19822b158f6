"""How many of the pairs that brute force finds on EURLEX57K dev the search finds, and its cost.

Run: python benchmarks/near_duplicates.py
"""

import time

import numpy as np
from measure import DATA
from sklearn.feature_extraction.text import CountVectorizer

from eurovoc_kg import Corpus
from eurovoc_kg.similarity.duplicates import THRESHOLD, near_duplicates


def texts_of(split: str) -> list[str]:
    return [document.text for document in Corpus([DATA / "eurlex57k" / f"{split}.jsonl.gz"])]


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
    texts = texts_of("dev")
    expected = brute_force(texts)
    for seed in range(3):
        found = {pair[:2] for pair in near_duplicates(texts, seed) if pair.overlap >= THRESHOLD}
        print(
            f"dev, seed {seed}: {len(found & expected):,} of {len(expected):,} pairs "
            f"({len(found & expected) / len(expected):.1%}), {len(found - expected)} false"
        )
    texts = texts_of("train")
    wall, cpu = time.perf_counter(), time.process_time()
    pairs = near_duplicates(texts)
    print(
        f"train: {time.perf_counter() - wall:.1f} s wall, {time.process_time() - cpu:.1f} s CPU; "
        f"{len(pairs):,} links, {sum(pair.same_text for pair in pairs):,} of them same text"
    )


if __name__ == "__main__":
    main()
