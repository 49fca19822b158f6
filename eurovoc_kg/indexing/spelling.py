"""Labels that are spelt like a text's words. This finds compounds and derived words."""

from collections.abc import Iterable

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.gists import topics_of
from eurovoc_kg.indexing.part import (
    Candidates,
    Evidence,
    PartInput,
    Signals,
    ThesaurusPart,
)
from eurovoc_kg.indexing.reading import read
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.letter_sequences import LabelSequences

_LABELS_KEPT = 100
_TEXT_CHARACTERS = 2000


class Spelling(ThesaurusPart):
    name = "spelling"
    is_slow = True

    def evidence(self, batch: PartInput) -> Evidence:
        documents = list(batch.features.documents)
        topics = topics_of(documents, batch.featurizer)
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
            labels, concepts = self._labels(language)
            chunk = Chunk.of([Document("", text, language) for _, text in own])
            matches, _, formulae = read(self._space, chunk)
            tokens = chunk.tokens.at(np.flatnonzero(~(matches.misleading | formulae)))
            cosines, rows = labels.cosines(tokens, _LABELS_KEPT), [row for row, _ in own]
            cells = np.array(rows)[m.cell_rows(cosines)], concepts[cosines.indices]
            np.maximum.at(best, cells, cosines.data)
        return Sparse(best)

    @memoized
    def _labels(self, language: str) -> tuple[LabelSequences, Array]:
        """The labels of a language, and the concept of each."""
        matcher = self._space.matcher(language)
        concepts = np.array([label.concept for label in matcher.labels], dtype=np.int32)
        return LabelSequences(matcher.label_tokens, self._space.stop_words(language)), concepts
