"""Random sequences of commands, against a plain model of what people entered."""

import csv
import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from eurovoc_kg import KnowledgeGraph
from tests.support import EX, SMALL_THESAURUS, rows, stored_bytes, write_jsonl, write_turtle

IDS = ["ida-kestrel", "ida-osprey", "ida-plover"]
# Each text has a word of its own, often enough for a model to learn it.
TEXTS = {
    "xanthippe": "Xanthippe lands cod. Xanthippe mends the nets, and xanthippe sells the catch.",
    "quillon": "The wheat of quillon ripens early, so quillon hires reapers for quillon farm.",
    "zorbax": "Salmon escaped from zorbax cages; zorbax blames storms while zorbax pays fines.",
}
CONCEPTS = ["cod", "salmon", "wheat"]
RELEASES = [SMALL_THESAURUS, SMALL_THESAURUS.replace(":cod", ":ling").replace('"cod"', '"ling"')]

ids, words = st.sampled_from(IDS), st.sampled_from(list(TEXTS))
subjects = st.lists(st.sampled_from(CONCEPTS), min_size=1, max_size=2, unique=True).map(tuple)
dated = {"date": st.sampled_from(["2020", "2021-06-30"])}


@dataclass(frozen=True)
class Entered:
    word: str
    title: str = ""
    date: str = ""
    subjects: tuple = ()


class Workspace(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.graph = KnowledgeGraph(self.folder / "kg")
        self.held, self.records, self.gone = {}, {}, set()
        self.verdicts = {}
        """By id and text, then by concept."""
        self.known = set()
        self.history = {}
        """Every text that each held document has had."""

    def teardown(self):
        shutil.rmtree(self.folder)

    def pick(self, data, choices):
        return data.draw(st.sampled_from(sorted(choices)))

    @initialize(first=subjects, second=subjects)
    def start(self, first, second):
        self.load(0)
        for id, word, own in zip(IDS, TEXTS, (first, second), strict=False):
            self.add(id, word, {"subjects": own})

    @rule(release=st.sampled_from([0, 1]))
    def load(self, release):
        self.graph.load(write_turtle(self.folder / "thesaurus.ttl", RELEASES[release]))
        self.known = set(CONCEPTS) - ({"cod"} if release else set())

    @rule(
        id=ids,
        word=words,
        stated=st.fixed_dictionaries({}, optional={**dated, "subjects": subjects}),
    )
    def add(self, id, word, stated):
        if id not in self.held:  # Later records leave the title out.
            stated = {**stated, "title": f"Letter from {id}"}
        record = {"id": id, "language": "en", "text": TEXTS[word], **stated}
        self.graph.add(write_jsonl(self.folder / "corpus.jsonl", [record]))
        self.held[id] = replace(self.held.get(id, Entered(word)), word=word, **stated)
        self.records[id] = word, stated
        self.history.setdefault(id, set()).add(word)
        self.gone -= {id, word}

    @rule(data=st.data())
    def add_again(self, data):
        id = self.pick(data, self.records)
        self.add(id, *self.records[id])

    @precondition(lambda self: self.held)
    @rule(data=st.data(), stated=st.fixed_dictionaries({"subjects": subjects}, optional=dated))
    def table(self, data, stated):
        id = self.pick(data, self.held)
        cells = {"id": id, **stated, "subjects": "; ".join(stated["subjects"])}
        with (self.folder / "table.csv").open("w", newline="") as file:
            csv.writer(file).writerows([cells, cells.values()])
        self.graph.add(self.folder / "table.csv")
        self.held[id] = replace(self.held[id], **stated)

    @precondition(lambda self: self.held)
    @rule(data=st.data())
    def remove(self, data):
        id = self.pick(data, self.held)
        self.graph.remove(id)
        del self.held[id]
        # Another document may have the same text, or have had it when the model was trained.
        self.gone |= {id} | self.history.pop(id).difference(*self.history.values())

    @precondition(lambda self: self.held)
    @rule(data=st.data(), verdict=st.sampled_from(["good", "bad"]))
    def judge(self, data, verdict):
        id, concept = self.pick(data, self.held), self.pick(data, self.known)
        word = self.held[id].word
        self.graph.judge(id, {concept: verdict}, comments={concept: f"On {word}"}, who="eva")
        self.verdicts.setdefault((id, word), {})[EX + concept] = verdict

    @precondition(lambda self: self.held)
    @rule()
    def train(self):
        self.graph.train(indexer="labels")

    @invariant()
    def nothing_is_lost(self):
        graph = KnowledgeGraph(self.folder / "kg")
        stored = {
            d.id: (d.text, d.title, d.date, d.subjects)
            for d in graph._session.read().texts.documents
        }
        assert stored == {
            id: (TEXTS[x.word], x.title, x.date, x.subjects) for id, x in self.held.items()
        }
        found = graph.query("SELECT ?id ?c { ?d dct:identifier ?id ; dct:subject ?c }")
        assert set(rows(found)) == {
            (id, concept) for id, x in self.held.items() for concept in self.known & {*x.subjects}
        }
        assert {x.id: x.verdicts for x in graph.reviews()} == {
            id: self.verdicts[id, x.word]
            for id, x in self.held.items()
            if (id, x.word) in self.verdicts
        }

    @invariant()
    def nothing_removed_survives(self):
        content = stored_bytes(self.folder / "kg") if self.gone else b""
        assert [name for name in self.gone if name.encode() in content] == []


TestSequences = pytest.mark.slow(Workspace.TestCase)
TestSequences.settings = settings(
    max_examples=int(os.environ.get("EUROVOC_KG_SEQUENCES", "4")),
    stateful_step_count=20,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # Shrinking would take many minutes.
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
