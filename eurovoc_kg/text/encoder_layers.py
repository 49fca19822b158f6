"""BERT's layers as an ONNX graph that multiplies in 8 bits.

It takes the embeddings of texts of one length, so nothing is padded. Each token is quantised
by itself, so its result does not depend on the other texts.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eurovoc_kg.text.encoder_onnx import OnnxGraph

Weights = Callable[[str], NDArray[np.float32]]

# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64
_TINY = np.array(1e-12, np.float32)


def quantised(
    matrix: NDArray[np.float32], largest: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `largest`, and for each row the scale that restores it."""
    scales = np.maximum(np.abs(matrix).max(axis=1) / np.float32(largest), _TINY)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def layers_model(config: dict[str, Any], weights: Weights) -> bytes:
    """Maps `embeddings` (texts, tokens, width) to the last layer's rows, one for each token."""
    return _Layers(config, weights).model()


class _Layers:
    def __init__(self, config: dict[str, Any], weights: Weights) -> None:
        self._config, self._weights = config, weights
        self._epsilon = float(config.get("layer_norm_eps", 1e-12))
        self._rows = np.array([-1, config["hidden_size"]], np.int64)
        self._graph = OnnxGraph()
        add = self._add = self._graph.add
        self._embeddings = self._graph.input("embeddings", "float32")
        self._shape = add("Shape", self._embeddings)
        tokens = add("ReduceProd", add("Shape", self._embeddings, end=2))
        self._zero_points = add("Expand", np.array([128], np.uint8), tokens)

    def model(self) -> bytes:
        rows = self._normalise("embeddings", self._add("Reshape", self._embeddings, self._rows))
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            rows = self._output(f"{layer}.attention.output", self._attention(layer, rows), rows)
            dense = f"{layer}.intermediate.dense"
            inner = self._product(dense, *self._quantise(rows))
            inner = self._add("com.microsoft.BiasGelu", inner, self._weights(f"{dense}.bias"))
            rows = self._output(f"{layer}.output", inner, rows)
        return self._graph.model(rows)

    def _attention(self, layer: str, rows: str) -> str:
        names = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        inputs = self._quantise(rows)
        parts = [self._add("Reshape", self._product(x, *inputs), self._shape) for x in names]
        bias = np.concatenate([self._weights(f"{name}.bias") for name in names])
        heads = self._config["num_attention_heads"]
        mixed = self._add("com.microsoft.MultiHeadAttention", *parts, bias, num_heads=heads)
        return self._add("Reshape", mixed, self._rows)

    def _output(self, name: str, rows: str, residual: str) -> str:
        rows = self._product(f"{name}.dense", *self._quantise(rows))
        rows = self._add("Add", rows, self._weights(f"{name}.dense.bias"))
        return self._normalise(name, self._add("Add", rows, residual))

    def _normalise(self, name: str, rows: str) -> str:
        weights = [self._weights(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")]
        return self._add("LayerNormalization", rows, *weights, epsilon=self._epsilon)

    def _quantise(self, rows: str) -> tuple[str, str]:
        """The rows as bytes, and the column of their scales."""
        add = self._add
        largest = add("Max", add("ReduceMax", add("Abs", rows), axes=[1]), _TINY)
        scales = add("Div", largest, np.array(127, np.float32))
        flat = add("Reshape", scales, np.array([-1], np.int64))
        return add("QuantizeLinear", rows, flat, self._zero_points, axis=0), scales

    def _product(self, name: str, rows: str, scales: str) -> str:
        """A dense layer without its bias."""
        matrix, matrix_scales = quantised(self._weights(f"{name}.weight"), _LARGEST_WEIGHT)
        one, zero_point = np.array(1, np.float32), np.array(128, np.uint8)
        operator = "com.microsoft.MatMulIntegerToFloat"
        product = self._add(operator, rows, matrix.T, one, matrix_scales, zero_point)
        return self._add("Mul", product, scales)
