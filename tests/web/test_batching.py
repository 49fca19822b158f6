"""Texts of concurrent requests are scored together."""

import pytest

from eurovoc_kg import Document
from eurovoc_kg.web.batching import Batcher
from eurovoc_kg.web.pages.documents import suggested
from tests.server import FISHING


def test_waiting_texts_are_one_batch_and_get_their_own_suggestions(sample):
    texts = [
        Document("text", FISHING, "en"),
        Document("text", "L'énergie solaire et l'énergie éolienne.", "fr"),
        Document("text", "1234", "und"),
    ]
    batcher, indexer, sizes = Batcher(), sample.indexer(), []

    def work(documents, indexer):
        sizes.append(len(documents))
        return suggested(documents, indexer)

    waiting = [batcher.add(work, [text], indexer) for text in texts]
    together = [outcomes()[0] for outcomes in waiting]
    assert sizes == [3]
    assert [bool(offer.scores) for offer, _ in together] == [True, True, False]
    for text, (offer, features) in zip(texts, together, strict=True):
        ((alone, _),) = suggested([text], indexer)
        assert offer.scores == pytest.approx(alone.scores, abs=1e-5)
        assert list(features.documents) == [text]
