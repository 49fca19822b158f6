"""The main path of each page, in Chromium."""

import shutil

import pytest
import rdflib
from playwright.sync_api import expect

from tests.browser import drop, follow, press, set_labels
from tests.server import FISHING, HTML, eventually, served

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def workbench(sample_folder, tmp_path_factory):
    with served(
        shutil.copytree(sample_folder, tmp_path_factory.mktemp("workbench") / "kg")
    ) as running:
        yield running


@pytest.fixture
def page(browser, workbench):
    """At the start page. Nothing may come from elsewhere, or break the pages' own policy."""
    faults = []
    browser.on(
        "request",
        lambda x: x.url.startswith((workbench.address, "data:", "blob:")) or faults.append(x.url),
    )
    browser.on("console", lambda x: "Content Security Policy" in x.text and faults.append(x.text))
    browser.goto(workbench.address)
    yield browser
    assert not faults


def test_a_pasted_or_dropped_text(page):
    page.get_by_label("Text", exact=True).fill(FISHING)
    page.keyboard.press("Control+Enter")
    page.locator(".descriptor summary", has_text="Spain").click()
    expect(page.locator(".text mark:not(.quiet)", has_text="Spain")).to_be_visible()
    expect(page.locator(".text mark.quiet", has_text="quota")).to_be_visible()
    assert page.locator(".text").text_content() == FISHING
    expect(page.locator("#subject-summaries")).to_contain_text("is exhausted")
    expect(page.locator(".halves")).to_contain_text("2021-05-03")
    expect(page.locator(".halves")).to_contain_text("· fr")
    set_labels(page, "fr")
    expect(page.locator(".descriptor summary", has_text="Espagne")).to_be_visible()

    follow(page, "Another text")
    drop(page, {"broken.pdf": "no PDF"})
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf")
    drop(page, {"act.html": f"<html><body><p>{FISHING}</p></body></html>"})
    expect(page.locator(".text")).to_have_text(FISHING)


def test_browsing_and_searching(page):
    follow(page, "Thesaurus")
    for name in ("28 SOCIAL AFFAIRS", "2806 employment and working conditions", "unemployment"):
        follow(page, name)
    expect(page.get_by_label("Path")).to_have_text(
        "Thesaurus › 28 SOCIAL AFFAIRS › 2806 employment and working conditions › employment"
    )
    expect(page.locator("#relations")).to_contain_text("youth unemployment")
    expect(page.locator("#associates")).to_contain_text("unemployment")
    title = page.locator("#usage .entries a").first.text_content()
    follow(page, "Search these documents")
    page.locator("#hits").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(
        page.locator(".descriptor summary", has_text="unemployment")
        .filter(has_text="assigned")
        .first
    ).to_be_visible()
    follow(page, "Profile and similar documents")
    expect(page.locator("#similar-documents a").first).to_be_visible()

    follow(page, "Search")
    page.get_by_label("Words").fill("chomage")
    page.keyboard.press("Enter")
    expect(page.locator("#concepts a").first).to_have_text("unemployment")
    set_labels(page, "de")
    page.locator("#concepts").get_by_role("link", name="Arbeitslosigkeit", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Arbeitslosigkeit")


def test_usage_is_what_the_named_query_counts(server, sample):
    expected = len(sample.query("documents-about", concept="1001"))
    assert f"<h2>{expected} documents</h2>" in server.http.get("/concept?iri=1001").text


def test_an_obsolete_concept_names_its_successors(server):
    shown = server.http.get("/concept?iri=1050", headers=HTML).text
    assert "obsolete" in shown and "/1044" in shown and "/1045" in shown
    assert "/1050" not in server.http.get("/search?q=alternative+energy").text


def test_maps_lead_to_documents(page):
    follow(page, "Maps")
    press(page, "Draw the map")
    for kind in ("Documents by subject", "Places mentioned"):
        follow(page, "Maps")
        follow(page, kind)
        page.wait_for_load_state()
        page.frame_locator("#map").locator("#legend button").first.click()
        entry = page.frame_locator("#map").locator("#details a").first
        shown = entry.text_content()
        entry.click()
        expect(page.locator(".descriptor").first).to_be_visible()
        assert shown.endswith(page.get_by_role("heading", level=1).text_content())


def test_deciding_on_proposals(page, workbench):
    follow(page, "Audit")
    first = page.locator(".proposal").first
    expect(first).to_contain_text("remuneration of work")
    expect(first.locator("dd a").first).to_be_visible()
    first.get_by_role("button", name="Accept").click()
    expect(first).to_contain_text("Accepted by")
    page.locator(".proposal").nth(1).get_by_role("button", name="Reject").click()
    follow(page, "rejected (1)")
    expect(page.locator(".proposal")).to_have_count(1)
    eventually(lambda: len(workbench.select("SELECT * { ?d ekg:accepted ?how }")) == 2)
    follow(page, "full report")
    expect(page.get_by_role("cell", name="accepted", exact=True)).to_be_visible()


def test_two_blind_reviews_by_keyboard(page, workbench):
    for who, key in (("one", "1"), ("two", "6")):
        page.get_by_role("link", name="Working as").click()
        page.get_by_label("Name").fill(who)
        page.keyboard.press("Enter")
        follow(page, "Reviews")
        press(page, "Review the next document")
        page.wait_for_url("**/review?*")
        labels = page.locator(".judgement .label").all_text_contents()
        assert len(labels) >= 10 and labels == sorted(labels, key=str.casefold)
        expect(page.locator(".judgement :is(summary small, .badge, :checked), mark")).to_have_count(
            0
        )
        page.keyboard.type(key + "1" * (len(labels) - 1))
        expect(page.get_by_role("status")).to_have_text("Saved.")
        page.reload()
        expect(page.locator(".judgement :checked")).to_have_count(len(labels))

    page.get_by_placeholder("Comment").first.fill("off the subject")
    page.get_by_label("A missing descriptor").fill("whales")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no concept")
    expect(page.get_by_placeholder("Comment").first).to_have_value("off the subject")
    absent = next(x for x in ("youth unemployment", "drought") if x not in labels)
    page.get_by_label("A missing descriptor").fill(absent[:-2])
    expect(page.get_by_role("option").filter(has_text=absent)).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".judgement :checked")).to_have_count(len(labels) + 1)
    press(page, "Save and go on")
    expect(page.locator(".judgement :checked")).to_have_count(0)

    follow(page, "Reviews")
    follow(page, "Blind reviews")
    expect(page.locator("#precision tbody tr")).to_have_count(5)
    same = f"{1 - 1 / len(labels):.0%}"
    expect(page.locator("#agreement tbody tr > *")).to_have_text(
        ["one, two", str(len(labels)), same, "0.00"]
    )
    exported = rdflib.Graph().parse(data=workbench.http.get("/reviews.ttl").text)
    assert rdflib.Literal("off the subject") in exported.objects(None, rdflib.RDFS.comment)


def test_the_query_editor(page):
    follow(page, "SPARQL")
    page.get_by_label("Named query").select_option("subtree")
    press(page, "Open")
    page.locator("[name=concept]").fill("employment")
    press(page, "Set and run")
    expect(page.get_by_label("Result")).to_contain_text("youth unemployment")
    page.get_by_label("Query", exact=True).fill("SELECT {")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("not valid SPARQL")
    expect(page.get_by_label("Query", exact=True)).to_have_value("SELECT {")
    page.get_by_label("Query", exact=True).fill("SELECT ?s { ?s ?p ?o } LIMIT 600")
    press(page, "Run")
    expect(page.locator("#count")).to_contain_text("The first 500 rows")
    with page.expect_download() as download:
        press(page, "CSV")
    assert len(download.value.path().read_text().splitlines()) == 601


def test_the_api_page_and_narrow_screens(page, workbench):
    follow(page, "API reference")
    expect(page.get_by_text("/v1/projects/{project_id}/suggest-batch").first).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    views = [
        f"/document?id=demo-001&view={view}" for view in ("descriptors", "summaries", "profile")
    ]
    others = "/ /browse /concept?iri=1001 /search?q=fish /maps /audit /reviews /review?id=demo-001 /query?name=topics /desk /desk/confirmed /desk/progress /desk/document?id=demo-001"
    for path in (*views, *others.split()):
        assert page.goto(workbench.address + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
