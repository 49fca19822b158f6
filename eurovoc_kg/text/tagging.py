"""The cleaning of Siragusa and Di Caro: the lemmas of nouns, adjectives and adverbs."""

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Any

from eurovoc_kg import progress
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.text.tokens import Tokens, tokenize

_PIPELINE = "en_core_web_sm"
_KEPT = {"NOUN", "ADJ", "ADV"}
_WORD = re.compile(r"[A-Za-z]{2,}")
# spaCy's memory grows with the length of a text.
_LONGEST_PIECE = 50_000


def paper_cleaning(documents: Sequence[Document]) -> Tokens:
    others = sorted({document.language for document in documents} - {"en"})
    if others:
        raise InputError(
            f"The paper's cleaning is for English, and there are documents in {', '.join(others)}. "
            "Use --cleaning fast."
        )
    pipeline = _pipeline()
    tracked = progress.track(documents, "Tagging parts of speech")
    return tokenize(" ".join(_lemmas(pipeline, document.full_text)) for document in tracked)


def _lemmas(pipeline: Any, text: str) -> Iterator[str]:
    pieces = [text] if len(text) <= _LONGEST_PIECE else wrap(text, _LONGEST_PIECE)
    for piece in pieces:
        for token in pipeline(piece):
            if token.pos_ in _KEPT and not token.is_stop and _WORD.fullmatch(token.text):
                yield token.lemma_


def _pipeline() -> Any:
    import spacy

    try:
        return spacy.load(_PIPELINE, exclude=["parser", "ner"])
    except OSError as error:
        raise InputError(
            f"The paper's cleaning needs a spaCy pipeline: python -m spacy download {_PIPELINE}"
        ) from error
