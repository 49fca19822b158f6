"""Properties that hold for any input. The seeds are fixed, so a failure repeats."""

import random
from urllib.parse import urljoin

import numpy as np
import pytest
import rdflib

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.audit.bipartite import metrics
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.text.tokens import token_spans, tokenize
from tests.graph.test_export import SYNTAXES

ALPHABET = "aZ09 ./\\%#?&<>\"'`{}|^~!:;,\t\n\r\x00\x7f\x85\u00a0\u2028éßΏ字😀"


def strings(seed, count, longest):
    chance = random.Random(seed)
    return ["".join(chance.choices(ALPHABET, k=chance.randint(1, longest))) for _ in range(count)]


def test_different_names_get_different_iris_that_normalising_keeps():
    names, mint = set(strings(0, 20_000, 3)), Minter("https://example.org/kg/")
    iris = {mint.document((name, "en")).value for name in names}
    assert len(iris) == len(names)
    assert all(urljoin(iri, "en") == iri for iri in iris)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(3))
def test_any_id_and_title_survive_every_export(tmp_path, seed):
    graph = KnowledgeGraph(tmp_path / "kg")
    texts = enumerate(strings(seed, 40, 12))
    graph.add(*(Document(f"{text}{number}", "text", "en", text) for number, text in texts))
    expected = set(
        graph.query("CONSTRUCT WHERE { ?d dct:identifier ?id ; dct:title ?title }").to_rdflib()
    )
    assert len(expected) > 60
    for suffix, syntax in SYNTAXES.items():
        graph.export(tmp_path / f"out.{suffix}", layers=["documents"])
        read = rdflib.Dataset().parse(data=(tmp_path / f"out.{suffix}").read_bytes(), format=syntax)
        assert expected <= {quad[:3] for quad in read.quads()}, suffix


@pytest.mark.parametrize("seed", range(20))
def test_the_three_metrics_bound_each_other(seed):
    chance = np.random.default_rng(seed)
    edges = chance.random((30, 8)) < chance.random() / 2
    several, none, convergence = metrics(edges)
    one = np.mean(edges.sum(axis=1) == 1)
    assert several + none + one == pytest.approx(1)
    assert one + several / 8 - 1e-9 <= convergence * (1 - none) <= one + several / 2 + 1e-9


def test_tokens_and_their_offsets_agree():
    texts = strings(0, 500, 40)
    tokens = tokenize(texts)
    assert sum(map(bool, tokens.words)) > 20
    for text, start, end in zip(texts, tokens.starts, tokens.starts[1:], strict=False):
        words = [tokens.words[number] for number in tokens.numbers[start:end]]
        pairs = zip(words, token_spans(text), strict=True)
        assert all(word in ("", text[a:b].lower()) for word, (a, b) in pairs)
