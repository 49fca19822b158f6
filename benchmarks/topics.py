"""Topics on as many acts up to 2005 as the paper had: `python benchmarks/topics.py DIR`

It compares the topic models by CPU time, then runs the default audit and the paper's.
"""

import random
import sys
import time
from pathlib import Path
from statistics import mean

from measure import DATA, EUROVOC

from eurovoc_kg import Corpus, KnowledgeGraph
from eurovoc_kg.audit.topics import coherence, topic_trainer
from eurovoc_kg.base.settings import TopicModel
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.audit import counted_works, prepared_corpus

ACTS = 5157


def compare_models(folder: Path) -> None:
    inputs = Contents(Workspace(folder).read())
    corpus = prepared_corpus(inputs, counted_works(inputs))
    for model, effort in (*((x, 1) for x in TopicModel), (TopicModel.GENSIM, 2)):
        started = time.process_time()
        topics = topic_trainer(corpus.word_counts, corpus.topic_count, model, 0, effort)()
        seconds = time.process_time() - started
        npmi = coherence(topics.top_words, corpus.word_counts).mean()
        print(f"{model}, effort {effort}: {seconds:.0f} s CPU, NPMI {npmi:.3f}", flush=True)


def report_audit(graph: KnowledgeGraph, **settings: str) -> None:
    graph.audit(**settings)
    npmi = mean(topic["coherence"] for topic in graph.query("topics"))
    print(settings or "default", f"NPMI {npmi:.3f}")
    for row in graph.query("metrics"):
        print(" ", *row.values(), flush=True)


def main(folder: Path) -> None:
    graph = KnowledgeGraph(folder / "kg")
    graph.load(EUROVOC)
    acts = [act for act in Corpus([DATA / "eurlex57k/train.jsonl.gz"]) if (act.year or 0) <= 2005]
    graph.add(*random.Random(0).sample(acts, ACTS))
    print(len(graph.query("groups")), "groups")
    compare_models(folder / "kg")
    report_audit(graph)
    print(*graph.experiment(), sep="\n", flush=True)
    report_audit(graph, cleaning="paper", topic_model="gensim")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
