"""The cleaning of Siragusa and Di Caro: the lemmas of nouns, adjectives and adverbs."""

from collections.abc import Iterable, Iterator
from functools import cache
from textwrap import wrap
from typing import Any

from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.workers import spread
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.tokens import Tokens, concatenated, tokenize

_PIPELINE = "en_core_web_sm"
_KEPT = {"NOUN", "ADJ", "ADV"}
# spaCy's memory grows with the length of a text.
_LONGEST_PIECE = 50_000
_CHARACTERS_AT_ONCE = 200_000


def paper_cleaning(documents: BatchedDocuments) -> Tokens:
    others = sorted({entry.language for entry in documents.entries} - {"en"})
    if others:
        raise InputError(
            f"The paper's cleaning is for English, and there are documents in {', '.join(others)}. "
            "Use --cleaning fast."
        )
    batches = in_batches(documents, characters, weight=_CHARACTERS_AT_ONCE)
    return concatenated(list(spread(_cleaned, batches, "Tagging parts of speech")))


def _cleaned(documents: Iterable[Document]) -> Tokens:
    return tokenize(" ".join(_lemmas(_pipeline(), document.full_text)) for document in documents)


def _lemmas(pipeline: Any, text: str) -> Iterator[str]:
    pieces = [text] if len(text) <= _LONGEST_PIECE else wrap(text, _LONGEST_PIECE)
    for piece in pieces:
        for token in pipeline(piece):
            is_word = token.is_alpha and token.is_ascii and len(token) > 1
            if is_word and token.pos_ in _KEPT and not token.is_stop:
                yield token.lemma_


@cache
def _pipeline() -> Any:
    import spacy

    try:
        return spacy.load(_PIPELINE, exclude=["parser", "ner"])
    except OSError as error:
        raise InputError(
            f"The paper's cleaning needs a spaCy pipeline: python -m spacy download {_PIPELINE}"
        ) from error
