"""Makes `encoder_reference.npz`, the vectors that the reference implementation gives.

In an environment with sentence-transformers and platformdirs, run
`python -m tests.text.encoder_reference`.
"""

import tempfile
from pathlib import Path

import numpy as np

from tests.encoders import REAL_ENCODER, write_encoder

FILE = Path(__file__).with_suffix(".npz")
TEXTS = [
    "fishing quota",
    "",
    "The council will pay farmers for the harvest that the spring floods destroyed.",
    "Le conseil indemnisera les agriculteurs dont la récolte a été détruite par les crues.",
    "Wie viele Nachtzüge sollen künftig zwischen Wien und Brüssel verkehren?",
    "Projekt ustawy o ochronie danych osobowych pacjentów",
    "Η βουλή συζητά την αύξηση του κατώτατου μισθού.",
    "Мерки срещу замърсяването на въздуха в градовете",
    "Laki tuulivoimaloiden rakentamisesta merialueille",
    "  VAT\ton   e-books:\n6 % from 1\u00a0July (ﬁnal) 🙂 ",
    "Vraag over de wachttijden in ziekenhuizen en het tekort aan verpleegkundigen. " * 30,
]
TINY = {
    "mean": {},
    "cls": {"pooling": "cls"},
    "max": {"pooling": "max"},
    "xlm-roberta": {"model_type": "xlm-roberta", "pad_token_id": 1},
}


def tiny_vectors(folder, pooling="mean", **config):
    import torch
    from sentence_transformers.models import Pooling
    from transformers import AutoModel, PreTrainedTokenizerFast

    write_encoder(folder, pooling=pooling, **config)
    model = AutoModel.from_pretrained(folder)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    for text in TEXTS:
        given = tokenizer(text, truncation=True, max_length=128, return_tensors="pt")
        tokens = {"token_embeddings": model(**given)[0], "attention_mask": given["attention_mask"]}
        pooled = Pooling(model.config.hidden_size, pooling)(tokens)["sentence_embedding"]
        yield torch.nn.functional.normalize(pooled)[0].detach().numpy()


if __name__ == "__main__":
    from sentence_transformers import SentenceTransformer

    real = SentenceTransformer(REAL_ENCODER.name, revision=REAL_ENCODER.revision)
    vectors = {"real": real.encode(TEXTS, normalize_embeddings=True)}
    for name, settings in TINY.items():
        with tempfile.TemporaryDirectory() as folder:
            vectors[name] = list(tiny_vectors(Path(folder), **settings))
    np.savez(FILE, **{name: np.array(rows, np.float16) for name, rows in vectors.items()})
