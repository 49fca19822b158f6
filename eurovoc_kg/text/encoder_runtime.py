"""Runs a converted sentence encoder with ONNX Runtime."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from eurovoc_kg.base.npy import mapped_array
from eurovoc_kg.base.workers.local import cores

# Few enough for a layer's results to stay in the processor's cache.
_TOKENS_IN_BATCH = 256

Pieces = tuple[int, ...]


class EncoderRuntime:
    def __init__(self, folder: Path, pooling: str, lower_case: bool) -> None:
        self._pooling, self._lower_case = pooling, lower_case
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._pieces = mapped_array(folder / "pieces.npy")
        self._scales = mapped_array(folder / "scales.npy")
        self._positions = mapped_array(folder / "positions.npy")
        self._session = _session(folder / "layers.onnx")

    def encode(self, texts: Sequence[str], most_tokens: int) -> NDArray[np.float32]:
        most_tokens = min(most_tokens, len(self._positions))
        tokenised = [self._tokenise(text, most_tokens) for text in texts]
        batches = list(_batches(tokenised))
        vectors: dict[Pieces, NDArray[np.float32]] = {}
        with ThreadPoolExecutor(cores()) as pool:
            for batch, rows in zip(batches, pool.map(self._run, batches), strict=True):
                vectors.update(zip(batch, rows, strict=True))
        return np.stack([vectors[pieces] for pieces in tokenised])

    def _tokenise(self, text: str, most_tokens: int) -> Pieces:
        # A word is at least one token, so the rest of a long text need not be read.
        text = " ".join(text.split(maxsplit=most_tokens)[:most_tokens])
        text = text.encode(errors="ignore").decode()  # The tokenizer refuses lone surrogates.
        text = text.lower() if self._lower_case else text
        limit = Truncation(max_length=most_tokens)
        return tuple(self._tokenizer.encode(text, padding=None, truncation=limit).ids)

    def _run(self, batch: list[Pieces]) -> NDArray[np.float32]:
        ids = np.array(batch)
        embeddings = self._pieces[ids] * self._scales[ids, None] + self._positions[: ids.shape[1]]
        tokens = self._session.run(None, {"embeddings": embeddings})[0].reshape(embeddings.shape)
        if self._pooling == "cls":
            pooled = tokens[:, 0]
        else:
            pooled = tokens.max(axis=1) if self._pooling == "max" else tokens.mean(axis=1)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def _session(file: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise it reports to Microsoft once imported.
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows does not read the variable.
    options = onnxruntime.SessionOptions()
    # Each of our threads takes whole batches, so none waits for another.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    # It would fuse Add and LayerNormalization into an operator that is slower than the two.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def _batches(tokenised: list[Pieces]) -> Iterator[list[Pieces]]:
    """Each different text once, with others of its length."""
    by_length = defaultdict(list)
    for pieces in dict.fromkeys(tokenised):
        by_length[len(pieces)].append(pieces)
    for length, alike in by_length.items():
        size = max(1, _TOKENS_IN_BATCH // length)
        for start in range(0, len(alike), size):
            yield alike[start : start + size]
