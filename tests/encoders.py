"""A tiny sentence encoder with random weights. Texts that share words get like vectors."""

import json
import string

import numpy as np
from safetensors.numpy import save_file

from eurovoc_kg.text.encoder import DEFAULT_ENCODER, Encoder

REAL_ENCODER = Encoder(DEFAULT_ENCODER, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42")
WIDTH = 64


def write_encoder(folder, words=(), seed=0, pooling="mean", **config):
    """Writes a folder for `Encoder.fetch`. Other words than `words` are cut into letter pairs."""
    folder.mkdir(parents=True, exist_ok=True)
    letters = string.ascii_lowercase + string.digits
    parts = [*letters, *(a + b for a in string.ascii_lowercase for b in string.ascii_lowercase)]
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", *parts, *(f"##{part}" for part in parts)]
    pieces = list(dict.fromkeys([*pieces, *(word.lower() for word in words)]))
    config = {
        "model_type": "bert",
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
        "max_position_embeddings": 130,
        "type_vocab_size": 1,
        "vocab_size": len(pieces),
        **config,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"pooling_mode": pooling}))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer(pieces)))
    save_file(_weights(len(pieces), seed), folder / "model.safetensors")
    return folder


def _tokenizer(pieces):
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": True,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: number for number, piece in enumerate(pieces)},
        },
    }


def _weights(pieces, seed):
    random = np.random.RandomState(seed)  # Unlike a Generator's, its numbers never change.
    weights = {
        "embeddings.word_embeddings.weight": random.normal(0, 1, (pieces, WIDTH)),
        "embeddings.position_embeddings.weight": random.normal(0, 0.2, (130, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.02, (1, WIDTH)),
    }
    layer = "encoder.layer.0"
    attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = random.normal(0, 0.05, (WIDTH, WIDTH))
        weights[f"{layer}.{name}.bias"] = random.normal(0, 0.02, WIDTH)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.02, WIDTH)
    return {name: array.astype(np.float32) for name, array in weights.items()}
