"""Labels that are spelt like a text's words. This finds compounds and derived words."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.part import (
    Candidates,
    Evidence,
    PartInput,
    Signals,
    ThesaurusPart,
)
from eurovoc_kg.indexing.reading import read
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.tokens import Tokens

_LENGTHS = (4, 5)
_COLUMNS = 1 << 21
_LABELS_KEPT = 100
_TEXT_CHARACTERS = 2000


class Spelling(ThesaurusPart):
    name = "spelling"
    is_slow = True

    def evidence(self, batch: PartInput) -> Evidence:
        documents, topics = list(batch.features.documents), [x.topic for x in batch.gists]
        languages = [document.language for document in documents]
        of_topic = self._cosines(topics, languages)
        texts = (
            f"{topic}\n{topic}\n{document.text[:_TEXT_CHARACTERS]}"
            for topic, document in zip(topics, documents, strict=True)
        )
        of_text = self._cosines(texts, languages)

        def signals(found: Candidates) -> Signals:
            return {
                "topic": found.at(of_topic),
                "text": found.at(of_text),
                "relative_topic": found.relative(of_topic),
                "relative_text": found.relative(of_text),
            }

        return Evidence(signals, [(m.relative_rows(of_topic) + m.relative_rows(of_text), 8)])

    def _cosines(self, texts: Iterable[str], languages: list[str]) -> Sparse:
        """Texts by concepts: the cosine with the label that is most alike."""
        best = np.zeros((len(languages), len(self._space.thesaurus)), dtype=np.float32)
        for language, own in grouped(zip(languages, enumerate(texts), strict=True)).items():
            labels, idf, concepts = self._labels(language)
            chunk = Chunk.of([Document("", text, language) for _, text in own])
            matches, _, formulae = read(self._space, chunk)
            tokens = chunk.tokens.at(np.flatnonzero(~(matches.misleading | formulae)))
            vectors = m.tf_idf(self._sequences(tokens, language), idf)
            cosines, rows = m.top_products(vectors, labels, _LABELS_KEPT), [row for row, _ in own]
            cells = np.array(rows)[m.cell_rows(cosines)], concepts[cosines.indices]
            np.maximum.at(best, cells, cosines.data)
        return Sparse(best)

    @memoized
    def _labels(self, language: str) -> tuple[Sparse, Array, Array]:
        """Sequences by labels, the IDF of those sequences that labels have, and their concepts."""
        matcher = self._space.matcher(language)
        counts = self._sequences(matcher.label_tokens, language)
        frequencies = m.column_counts(counts)
        idf = m.rarities(frequencies, counts.shape[0]) * (frequencies > 0)
        concepts = np.array([label.concept for label in matcher.labels], dtype=np.int32)
        return m.tf_idf(counts, idf).T.tocsr(), idf, concepts

    def _sequences(self, tokens: Tokens, language: str) -> Sparse:
        """Texts by hashed sequences of letters."""
        stop_words = self._space.stop_words(language)
        words = ("" if word in stop_words else f" {folded(word)} " for word in tokens.words)
        columns = [
            [
                crc32(word[at : at + length].encode()) % _COLUMNS
                for length in _LENGTHS
                for at in range(len(word) - length + 1)
            ]
            for word in words
        ]
        return tokens.counts() @ m.from_rows(columns, _COLUMNS)
