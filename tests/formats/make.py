"""Store a workspace and a model of today's formats: `python -m tests.formats.make`.

Run it once for each new version of either format. Released files are never made again.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from eurovoc_kg import Corpus, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from tests.support import column, write_turtle
from tests.test_formats import LATEST, observed


def make(folder):
    graph = KnowledgeGraph(folder / "kg")
    documents = list(Corpus([SAMPLE_DOCUMENTS]))
    chosen = [d for d in documents if {"1010", "1011", "1037", "1041"} & set(d.subjects)]
    graph.build(SAMPLE_THESAURUS, *chosen)
    graph.evaluate(*documents[:10])
    graph.accept(column(graph.query("proposal-queue"), "code")[0], who="editor")
    graph.judge(chosen[0].id, {"aquaculture": "good"}, language=chosen[0].language, who="reviewer")
    graph.accept_link("pay", "http://example.org/other/wage", who="editor")
    graph.attach(write_turtle(folder / "own.ttl", ':shelf rdfs:label "A shelf" .'))
    graph.follow("https://example.org/feed", about=["aquaculture"])
    graph.export_model(folder / "model.zip")
    (folder / "expected.json").write_text(json.dumps(observed(graph)))
    shutil.rmtree(folder / "kg" / "generations")
    (folder / "own.ttl").unlink()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        make(Path(scratch))
        shutil.make_archive(str(LATEST.with_suffix("")), "zip", scratch)
