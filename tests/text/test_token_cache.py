import gc
import weakref
from collections import Counter
from dataclasses import replace

import pytest

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.base import batches
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.text import analysis, space, token_cache
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.tokens import tokenize


@pytest.fixture
def tokenised(monkeypatch):
    """How often each document's text is tokenised. All work stays in this process."""
    counts = Counter()

    def counting(texts):
        texts = list(texts)
        counts.update(texts)
        return tokenize(texts)

    monkeypatch.setenv("EUROVOC_KG_WORKERS", "1")
    monkeypatch.setattr(analysis, "tokenize", counting)
    return counts


def plain(tokens):
    return tokens.words, tokens.numbers.tolist(), tokens.starts.tolist()


@pytest.mark.slow
def test_a_build_tokenises_each_text_once_and_keeps_no_file(tmp_path, tokenised, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 20)
    files, scratch = [], token_cache.Scratch

    def watched(folder):
        file = scratch(folder)
        files.append(weakref.ref(file))
        return file

    monkeypatch.setattr(token_cache, "Scratch", watched)
    # Training also reads some texts without their titles. With these titles, those are others.
    documents = [
        replace(x, title=f"Act {n}", subjects=x.subjects if n % 3 else ())
        for n, x in enumerate(Corpus([SAMPLE_DOCUMENTS]))
        if n % 4 == 0
    ]
    gc.disable()  # The file must not wait for a garbage collection.
    try:
        KnowledgeGraph(tmp_path / "kg").build(SAMPLE_THESAURUS, *documents)
        assert [file() for file in files] == [None]
    finally:
        gc.enable()
    assert len(documents) > 2 * batches.BATCH_SIZE
    assert [tokenised[x.full_text] for x in documents] == [1] * len(documents)


def test_cached_tokens_equal_fresh_ones_whatever_was_asked_before(tokenised, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 4)
    texts = ["b a, c", "d c", "", "e-a 1999 b", "f d a", "c g", "12", "a h b", "i"]
    documents = [Document(str(n), text, "en" if n % 3 else "fr") for n, text in enumerate(texts)]
    corpus = BatchedDocuments.of(documents)
    for rows in ([], [2, 5], [1, 2, 3, 7], list(range(9)), [3, 4, 8]):
        chosen = [documents[row] for row in rows]
        found = corpus.take(rows).analysis()
        assert found.documents == chosen
        assert {language: plain(tokens) for language, tokens in found.tokens.items()} == {
            language: plain(tokenize(x.text for x in chosen if x.language == language))
            for language in {x.language for x in chosen}
        }
    assert tokenised == Counter(texts)


def test_only_the_documents_asked_for_are_tokenised(tokenised):
    BatchedDocuments.of(Document(x, x, "en") for x in "abc").take([1]).analysis()
    assert tokenised == {"b": 1}


def test_a_term_space_is_fitted_again_only_to_other_documents(small, monkeypatch):
    fits, choose = [], space._chosen_terms
    monkeypatch.setattr(space, "_chosen_terms", lambda *x: fits.append(x) or choose(*x))
    corpus = BatchedDocuments.of(Document(x, f"{x} {x}", "en") for x in ("otter", "badger"))
    thesaurus = small.thesaurus
    both = TermSpace.of_corpus(corpus, thesaurus, corpus)
    assert {"otter", "badger"} <= set(both.terms)
    assert "badger" not in TermSpace.of_corpus(corpus.take([0]), thesaurus).terms
    assert TermSpace.of_corpus(corpus.take([0, 1]), thesaurus).terms == both.terms
    assert len(fits) == 2
