"""Long jobs: who may start one, and what happens when one fails or is stopped."""

import pytest
from lxml import html

from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.jobs import JobRunner
from tests.server import HTML, eventually
from tests.support import SMALL_THESAURUS

pytestmark = pytest.mark.slow


def test_a_reader_can_start_no_job(server):
    assert server.write("/jobs/audit", {}).status_code == 403
    page = html.fromstring(server.http.get("/workspace", headers=HTML).text)
    buttons = page.xpath("//form[@class='job']//button")
    assert buttons and all("disabled" in button.attrib for button in buttons)


def test_a_job_can_be_stopped_and_one_that_fails_says_why(loaded, tmp_path):
    loaded(SMALL_THESAURUS)
    runner = JobRunner(tmp_path / "kg", lambda: None)
    with Workspace(tmp_path / "kg").write():
        runner.start("relate")
        process = eventually(lambda: runner.runs["relate"].process)
        runner.stop("relate")
        assert process.wait(30) and not runner.unfinished
    runner.start("relate")
    eventually(lambda: not runner.unfinished)
    assert "no documents" in runner.runs["relate"].problem
