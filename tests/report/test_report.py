from dataclasses import replace

from eurovoc_kg import Corpus, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS
from tests.support import cli

MARKUP = "</script><img src=x onerror='document.title=1'>"


def test_the_report_in_a_browser(copy, tmp_path, browser):
    graph = KnowledgeGraph(copy)
    graph.add(
        *(
            replace(d, title=MARKUP)
            for d in Corpus([SAMPLE_DOCUMENTS])
            if {"1010", "1011"} & set(d.subjects)
        )
    )
    graph.audit()
    graph.propose("merge", "1010", "1011", note=MARKUP)
    assert cli("report", tmp_path / "report.html", "-w", copy).returncode == 0
    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto((tmp_path / "report.html").as_uri())
    assert requests == [(tmp_path / "report.html").as_uri()]
    assert browser.locator("#figures svg").count() == 5
    assert browser.locator("#figures polyline.shuffled").count() == 3
    assert browser.locator("#graph path.link").count() >= 8

    browser.locator("#proposals").get_by_role("button", name="Score").click()
    shown = browser.locator("#proposals tbody td:nth-child(2)").all_inner_texts()
    scores = list(map(float, filter(None, shown)))
    assert scores == sorted(scores, reverse=True)

    browser.get_by_label("Kind").select_option("merge")
    browser.get_by_label("Containing").fill("“pay” into “remuneration")
    merge = browser.locator("#proposals tbody tr:visible").first
    merge.locator("summary").click()
    assert MARKUP in merge.locator("q").inner_text()
    assert MARKUP in browser.locator("#topics").text_content()
    assert browser.title() == "Thesaurus audit"
    link = browser.locator("#graph svg a").first
    number = link.text_content().split()[0]
    link.click()
    words = {row["topic"]: row["words"] for row in graph.query("topics")}
    assert browser.locator("tr:target summary").inner_text() == words[int(number)]
    browser.set_viewport_size({"width": 320, "height": 600})
    assert browser.evaluate("document.documentElement.scrollWidth") == 320
