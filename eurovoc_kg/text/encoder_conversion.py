"""Converts a sentence-transformers model into the files that `encoder_runtime` runs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from eurovoc_kg.base.atomic import replacing, write_file
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.text.encoder_layers import layers_model, quantised

_MODEL_TYPES = ("bert", "xlm-roberta")
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
_ROWS_AT_ONCE = 8192


class EncoderSource:
    """A model's folder. Its settings are checked before its weights need to be there."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name, self._folder = name, folder
        config = self._config = self._read("config.json", {})
        if (kind := config.get("model_type")) not in _MODEL_TYPES:
            raise self._refusal(f"its type is {kind}, not {' or '.join(_MODEL_TYPES)}")
        for key, usual in {"hidden_act": "gelu", "position_embedding_type": "absolute"}.items():
            if config.get(key, usual) != usual:
                raise self._refusal(f"its {key} is {config[key]}, not {usual}")
        for module in self._read("modules.json", []):
            kind = module["type"].rpartition(".")[2]
            if kind not in ("Transformer", "Pooling", "Normalize"):
                raise self._refusal(f"it has a {kind} module")
            if kind == "Pooling" and not (folder / "1_Pooling" / "config.json").exists():
                raise self._refusal("it lacks 1_Pooling/config.json")
        self._pooling = self._read_pooling()
        self._lower_case = bool(self._read("sentence_bert_config.json", {}).get("do_lower_case"))

    def convert(self, target: Path) -> dict[str, Any]:
        """Writes the large files into `target`, and gives the settings to run them with."""
        tokenizer = self._folder / "tokenizer.json"
        try:
            compiled = Tokenizer.from_file(tokenizer).compile()
        except ValueError as error:
            raise self._refusal(f"tokenizer.json is damaged ({error})") from error
        if not compiled.encode("", padding=None).ids:
            raise self._refusal("its tokenizer does not mark where a text starts and ends")
        write_file(target / "tokenizer.json", tokenizer.read_bytes())
        try:
            with safe_open(self._folder / "model.safetensors", "numpy") as file:
                self._convert_weights(file, compiled.get_vocab_size(), target)
        except (SafetensorError, KeyError, TypeError) as error:
            cause = f"model.safetensors is damaged or does not fit config.json ({error})"
            raise self._refusal(cause) from error
        width = self._config["hidden_size"]
        return {"width": width, "pooling": self._pooling, "lower_case": self._lower_case}

    def _convert_weights(self, file: Any, vocabulary: int, target: Path) -> None:
        keys = {key.removeprefix("bert.").removeprefix("roberta."): key for key in file.keys()}  # noqa: SIM118

        def weights(name: str) -> NDArray[np.float32]:
            return file.get_tensor(keys[name]).astype(np.float32)

        write_file(target / "layers.onnx", layers_model(self._config, weights))
        positions = weights("embeddings.position_embeddings.weight")
        if self._config["model_type"] == "xlm-roberta":  # It counts on from the padding's id.
            positions = positions[self._config.get("pad_token_id", 1) + 1 :]
        positions += weights("embeddings.token_type_embeddings.weight")[0]
        table = file.get_slice(keys["embeddings.word_embeddings.weight"])
        count, width = table.get_shape()
        if count < vocabulary or width != self._config["hidden_size"]:
            raise self._refusal("its weights, tokenizer and settings are not of one model")
        pieces, scales = np.empty((count, width), np.int8), np.empty(count, np.float32)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, min(start + _ROWS_AT_ONCE, count))
            pieces[rows], scales[rows] = quantised(table[rows].astype(np.float32), 127)
        for name, array in {"positions": positions, "pieces": pieces, "scales": scales}.items():
            with replacing(target / f"{name}.npy") as written:
                np.save(written, array)

    def _read_pooling(self) -> str:
        config = self._read("1_Pooling/config.json", {"pooling_mode": "mean"})
        # Older releases of sentence-transformers write a flag for each mode.
        flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on is True]
        modes = config.get("pooling_mode") or [
            _POOLINGS.get(flag, flag) for flag in flags if flag != "include_prompt"
        ]
        mode = modes if isinstance(modes, str) else " and ".join(modes)
        if mode not in _POOLINGS.values():
            raise self._refusal(f"its pooling is {mode or 'not stated'}, not mean, cls or max")
        return mode

    def _read(self, file: str, default: Any) -> Any:
        path = self._folder / file
        try:
            found = json.loads(path.read_bytes()) if path.exists() else default
        except ValueError as error:
            raise self._refusal(f"{file} is not JSON ({error})") from error
        if not isinstance(found, type(default)):
            raise self._refusal(f"{file} does not hold a model's settings")
        return found

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"Cannot use {self._name} as a sentence encoder: {cause}.")
