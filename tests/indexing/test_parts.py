"""A new part is trained, stored, loaded and used, and stored models are matched by name."""

import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from eurovoc_kg import Document, EurovocKgError, Indexer, InputError, KnowledgeGraph
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.settings import Method
from eurovoc_kg.indexing import model, part, training
from eurovoc_kg.indexing.parts import FORMAT_1_PARTS, FORMAT_1_SIGNALS, PARTS
from tests.support import write_turtle
from tests.test_formats import FOLDER, PROBES

CONCEPT = "http://example.org/t/c"


@dataclass(frozen=True)
class Marks(part.IndexerPart):
    """Learns which descriptor goes with a final run of "!". No other part sees punctuation."""

    name = "marks"
    shares: m.Sparse

    @classmethod
    def train(cls, data):
        return cls(m.row_shares(marks(data.documents).T.tocsr() @ data.subjects))

    def evidence(self, batch):
        scores = batch.projected(marks(batch.features.documents) @ self.shares)
        return part.Evidence(lambda found: {"share": found.at(scores)}, [(scores, 1)])

    def term_weights(self, batch, concept):
        return batch.features.counts * 7


def marks(documents):
    return m.from_rows([[document.text.count("!")] for document in documents], 4)


def marked(number):
    """The word says nothing about the subject. The spaces keep texts from being copies."""
    word = ["cod", "rye", "oat", "ham", "tea"][number % 5]
    text = f"{word} " + "!" * (number % 4) + " " * number
    return Document(str(number), text, "en", subjects=(f"c{number % 4}",))


def with_parts(monkeypatch, *kinds):
    for module in (model, training):
        monkeypatch.setattr(module, "PARTS", list(kinds))


def trained(folder, documents):
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_turtle(folder / "t.ttl", "".join(f":c{n} a skos:Concept ." for n in range(4))))
    graph.add(*documents)
    graph.train()
    graph.export_model(folder / "model.zip")
    return folder / "model.zip"


def best(file, documents):
    return [x.suggestions[0] for x in Indexer.load(file).suggest(documents, limit=1, explain=True)]


def about(file):
    return json.loads(zipfile.ZipFile(file).read("model/about.json"))


def with_about(file, **changes):
    changed = file.with_name("changed.zip")
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            is_about = name == "model/about.json"
            new.writestr(name, json.dumps(about(file) | changes) if is_about else old.read(name))
    return changed


@pytest.fixture
def exported(sample, tmp_path):
    sample.export_model(tmp_path / "model.zip")
    return tmp_path / "model.zip"


@pytest.mark.slow
@pytest.mark.parametrize("most_judged", [1000, 12])
def test_a_new_part_is_trained_stored_loaded_and_used(tmp_path, monkeypatch, most_judged):
    with_parts(monkeypatch, Marks, *PARTS)
    # Some of a fold is then scored only after the re-ranker is fitted, in several batches.
    monkeypatch.setattr(training, "DOCUMENTS_AT_ONCE", 3)
    monkeypatch.setattr(training, "_MOST_JUDGED", most_judged)
    file = trained(tmp_path, map(marked, range(80)))
    assert about(file)["parts"][0] == "marks"
    assert "marks.share" in about(file)["signals"]
    found = best(file, map(marked, range(100, 104)))
    assert [x.uri for x in found] == [f"{CONCEPT}{n}" for n in range(4)]
    assert [(word.term, word.weight) for word in found[0].explanation.words] == [("cod", 7)]
    loaded = Indexer.load(file).model
    held_out = loaded.training.held_out.toarray().argmax(axis=1)
    assert held_out.tolist() == [int(id) % 4 for id, _, _ in loaded.training.keys]

    with_parts(monkeypatch, *PARTS)
    with pytest.raises(EurovocKgError, match="needs the indexer part 'marks'"):
        Indexer.load(file)


@pytest.mark.slow
def test_the_example_in_the_guide_for_contributors_works(tmp_path, monkeypatch):
    example = {"__name__": __name__}
    guide = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")
    exec(guide.rpartition("```python\n")[2].partition("```")[0], example)
    with_parts(monkeypatch, *PARTS, example["Titles"])
    documents = [replace(marked(n), title="?" * (n % 4 + 1) + " news") for n in range(84)]
    file = trained(tmp_path, documents[:80])
    assert "titles.share" in about(file)["signals"]
    assert [x.uri for x in best(file, documents[80:])] == [f"{CONCEPT}{n}" for n in range(4)]
    (tmp_path / "tiny").mkdir()  # Its only fold has no training documents.
    assert best(trained(tmp_path / "tiny", documents[:1]), documents[:1])


def test_a_part_may_stay_out_of_a_model(tmp_path, monkeypatch):
    monkeypatch.setattr(Marks, "name", Method.ASSOCIATES.value)
    monkeypatch.setattr(Marks, "train", lambda data: None)
    with_parts(monkeypatch, Marks, *(kind for kind in PARTS if kind.name != Marks.name))
    indexer = Indexer.load(trained(tmp_path, map(marked, range(8))))
    assert len(list(indexer.suggest([marked(9)], limit=1))) == 1
    with pytest.raises(InputError, match="trained without the part 'associates'"):
        indexer.using("associates")


def test_a_model_scores_the_same_after_a_part_is_added(exported, monkeypatch):
    before = list(Indexer.load(exported).suggest(PROBES, limit=20, explain=True))
    with_parts(monkeypatch, Marks, *reversed(PARTS))
    assert list(Indexer.load(exported).suggest(PROBES, limit=20, explain=True)) == before


def test_signals_are_matched_by_name(exported):
    loaded = Indexer.load(exported).model
    signals = loaded.candidates(loaded.featurizer.features(PROBES), loaded.thesaurus.live).signals
    assert set(signals) == set(about(exported)["signals"])
    shuffled = {"new.signal": signals["tree.rank"], **dict(reversed(signals.items()))}
    assert np.array_equal(*map(loaded.reranker.probabilities, (signals, shuffled)))


def test_a_model_of_format_1_is_saved_with_its_parts_and_signals_named(tmp_path):
    old = zipfile.ZipFile(FOLDER / "1.zip").extract("model.zip", tmp_path)
    assert about(old)["format"] == 1
    Indexer.load(old).save(tmp_path / "new.zip")
    new = about(tmp_path / "new.zip")
    assert (new["parts"], new["signals"]) == (FORMAT_1_PARTS, FORMAT_1_SIGNALS)
    assert best(tmp_path / "new.zip", PROBES) == best(old, PROBES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": model.MODEL_FORMAT + 1}, "newer release"),
        ({"libraries": {"simplemma": "0.1"}}, r"simplemma==0\.1"),
        ({"signals": ["tree.colour"]}, r"needs the indexer signal 'tree\.colour'"),
    ],
)
def test_a_model_that_this_release_cannot_use_is_refused(exported, changes, message):
    with pytest.raises(EurovocKgError, match=message):
        best(with_about(exported, **changes), PROBES)


def test_a_partial_model_is_refused(exported):
    exported.write_bytes(exported.read_bytes()[:-500])
    with pytest.raises(InputError, match="not a complete model"):
        Indexer.load(exported)
