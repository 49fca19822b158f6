"""The process that makes the pages' profiles."""

from contextlib import closing

import psutil
import pytest

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.base.workers.resident import ResidentProcess
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.profile_worker import profile_content
from eurovoc_kg.web.snapshot import Snapshot
from tests.server import FISHING, eventually


def workers():
    children = psutil.Process().children()
    return [x for x in children if "eurovoc_kg.web.profile_worker" in x.cmdline()]


@pytest.mark.slow
def test_it_gives_what_the_server_would_and_keeps_no_removed_text(copy):
    text, others = Document("text", FISHING, "en"), workers()
    with closing(ResidentProcess("eurovoc_kg.web.profile_worker", str(copy))) as process:
        found = process.submit(text, "fr").result()
        assert found == profile_content(Snapshot(copy), text, "fr")
        assert found["profile"].related and found["abroad"]

        old = copy / "generations" / Workspace(copy).manifest().generation
        KnowledgeGraph(copy).remove(found["profile"].related[0]["id"])
        assert process.submit(text, "fr").result() is None  # The model is withheld.
        eventually(lambda: not old.exists(), 30)

        (first,) = set(workers()) - set(others)
        first.kill()
        assert process.submit(text, "fr").result() is None
        assert len(set(workers()) - {first, *others}) == 1
    assert workers() == others
