"""The main path of each page, in Chromium."""

import re
from contextlib import contextmanager

import pytest
import rdflib
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.graph.workspace import Workspace
from tests.browser import drop, follow, launched, press, set_labels
from tests.server import FISHING, HTML, eventually, served
from tests.support import write_turtle

expect.set_options(timeout=30_000)
pytestmark = pytest.mark.slow

# Each is checked for accessibility, for its width on a phone, and for advice about the shell.
PAGES = [
    "/",
    "/desk",
    "/desk/confirmed",
    "/desk/progress",
    "/desk/document?id=ports",
    "/browse",
    "/concept?iri=1002",
    "/search?q=fish&concept=1002",
    "/document?id=ports",
    "/document?id=ports&view=summaries",
    "/document?id=ports&view=profile",
    "/compare?id=demo-089&language=en&other=demo-130",
    "/maps#cluster=1",
    "/maps?of=places#place=PL",
    "/trends?concept=1002",
    "/audit",
    "/links",
    "/reviews",
    "/review?id=demo-001",
    "/query?name=subtree&concept=employment",
    "/resource?iri=https://w3id.org/eurovoc-kg/ontology%23Document",
    "/workspace",
    "/sign-in",
    "/no-such-page",
]
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
SHELL_ADVICE = re.compile(r"eurovoc-kg [a-z]+|(?<!\S)--[a-z]+")
PORTS = "Officials in Köln and in Brussels met ministers of Türkiye on tomatoes of code 0702 00 00."
OUTSIDE = "http://example.org/outside/"


@pytest.fixture(scope="module")
def folder(sample_folder, made_once, tmp_path_factory):
    """The sample in its three languages, with mappings, goods and a document without subjects."""
    files = tmp_path_factory.mktemp("given")

    def make(graph):
        (goods := files / "goods.csv").write_text(
            "code,description\n0702,Fresh or chilled tomatoes\n"
        )
        graph.load_goods(goods, language="en")
        concept = graph.concepts("1002")[0].uri
        graph.link(write_turtle(files / "links.ttl", f"<{concept}> skos:exactMatch <{OUTSIDE}1> ."))
        graph.add(Document("ports", PORTS, "en", "A meeting", "2021-03-04"))

    return made_once("workbench", make, sample_folder)


@pytest.fixture(scope="module")
def workbench(folder):
    with served(folder) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    with launched() as instance:
        yield instance


@pytest.fixture
def page(chromium, workbench):
    """At the start page. No script may fail, load from elsewhere or break the pages' policy."""
    faults, own = [], (workbench.address, "data:", "blob:")
    page = chromium.new_page(base_url=workbench.address, viewport={"width": 1280, "height": 800})
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda x: x.url.startswith(own) or faults.append(x.url))
    page.on("console", lambda x: "Content Security Policy" in x.text and faults.append(x.text))
    page.goto("/")
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def drawn(folder, workbench):
    found = KnowledgeGraph(folder).document_map()
    eventually(lambda: "<canvas" in workbench.http.get("/maps").text)
    return found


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


def total(page):
    return int(page.locator("#total").inner_text().split()[0])


def narrow(page, link):
    """Follow a facet's link, and check that its count was right."""
    promised = int(link.locator("small").inner_text())
    link.click()
    page.wait_for_load_state()
    expect(page.locator("#total")).to_have_text(re.compile(rf"^{promised} document"))


def test_search_narrows_by_facets_and_by_several_concepts(page, folder):
    graph = KnowledgeGraph(folder)
    follow(page, "Search")
    assert total(page) == len(graph.query("SELECT * { ?d a ekg:Document }"))
    page.get_by_label("Another concept").fill("fisheries policy")
    page.keyboard.press("Enter")
    expect(page.locator("#filters li")).to_have_text(["About fisheries policy ×"])
    alone = total(page)
    narrow(page, page.locator("#facet-descriptor a", has_text="catch quota"))
    both = graph.search(concepts=["fisheries policy", "catch quota"]).total
    assert 0 < total(page) == both < alone
    narrow(page, page.locator("#facet-language a", has_text="English"))
    narrow(page, page.locator("#facet-year a").first)

    page.get_by_label("Words").fill("typed, not sent")
    set_labels(page, "fr")
    expect(page.get_by_label("Words")).to_have_value("typed, not sent")
    expect(page.locator("#filters")).to_contain_text("quota de pêche")
    follow(page, "Remove quota de pêche")
    expect(page.locator("#filters li:not(.plain)")).to_have_count(3)
    follow(page, "Remove all")
    narrow(page, page.locator("#facet-place a").first)
    page.go_back()
    expect(page.get_by_label("Language of labels")).to_have_value("fr")


def test_a_concept_in_the_address_is_shown_by_its_label(page, sample):
    page.goto("/search?concept=1002")
    expect(page.locator("#filters li")).to_have_text(
        [f"About {sample.concepts('1002')[0].label} ×"]
    )
    page.goto("/search?concept=whales&concept=1002&q=cod")
    expect(page.get_by_role("alert")).to_contain_text("no concept")
    follow(page, "Remove whales")
    expect(page.locator("#total")).to_be_visible()


def test_the_counts_of_a_concept_lead_to_its_documents(page):
    page.goto("/concept?iri=1002")
    expect(page.locator("#relations")).to_contain_text(f"{OUTSIDE}1")
    for link in (".count >> nth=0", ".inline .count >> nth=-1", "svg a >> nth=-1"):
        promised = re.search(r"\d+ document", page.locator(link).get_attribute("aria-label"))[0]
        page.locator(link).click()
        expect(page.locator("#total")).to_have_text(re.compile(f"^{promised}"))
        page.go_back()


def test_drawing_the_map_shows_progress_and_bears_a_second_press(page, workbench, folder):
    follow(page, "Maps")
    with Workspace(folder).write():
        press(page, "Draw the map")
        expect(page.get_by_role("progressbar", name="Drawing the map")).to_be_visible()
        assert workbench.write("/jobs/map", {}).status_code == 200
        assert workbench.write("/jobs/audit", {}).status_code == 200
        assert "Waiting for another job" in workbench.http.get("/workspace").text
        assert "Run the audit" in workbench.write("/jobs/audit", {"stop": True}).text
        page.reload()
        expect(page.locator(".job")).to_contain_text("Waiting for another program", timeout=120_000)
    expect(page.locator("#legend button").first).to_be_visible(timeout=240_000)


@contextmanager
def and_back(page):
    """After the block and Back, the map must show what it showed before."""

    def state():
        expect(page.locator("#details li").first).to_be_attached()
        return page.url, page.evaluate(
            "[byId('details').innerText, byId('details').lastChild.scrollTop]"
        )

    before = state()
    yield
    page.go_back()
    eventually(lambda: state() == before, 30)


def test_the_document_map(page, drawn):
    page.goto("/maps")
    last, listed = drawn.clusters[-1], page.locator("#details li a")
    page.locator("#legend button").last.click()
    expect(page.locator("#details h2")).to_have_text(last.name)
    expect(listed.first).to_be_in_viewport(ratio=1)
    expect(listed).to_have_count(last.size)
    name = " · ".join(last.descriptors.values())
    eventually(lambda: name in page.evaluate("labelBoxes.map((box) => box.text)"), 30)
    with and_back(page):
        follow(page, "Search in this cluster")
        expect(page.locator("#total")).to_have_text(f"{last.size} documents")
    set_labels(page, "de")
    expect(listed).to_have_count(last.size)
    expect(page.locator("#details h2")).not_to_have_text(last.name)

    press(page, "Close")
    page.get_by_label("Filter").fill("demo")
    wanted = len(drawn.points) - 1
    assert listed.count() < wanted
    eventually(lambda: listed.last.scroll_into_view_if_needed() or listed.count() == wanted, 30)
    listed.last.scroll_into_view_if_needed()
    with and_back(page):
        title = listed.last.inner_text()
        listed.last.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(title)


def test_a_confirmation_leaves_the_map_in_view(page, drawn, folder, workbench):
    KnowledgeGraph(folder).confirm("demo-163", ["drought"])
    eventually(lambda: "may be out of date" in workbench.http.get("/maps").text)
    page.goto("/maps#cluster=1")
    expect(page.locator("#details li")).to_have_count(drawn.clusters[0].size)


def test_the_place_map(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/maps?of=places")
    entries, listed = page.locator("#legend button"), page.locator("#details li a")
    for typed, name in (("turkey", "Türkiye"), ("Cologne", "Köln"), ("bruxelles", "Brussels")):
        page.get_by_label("Filter").fill(typed)
        expect(entries.first).to_contain_text(name)
    page.get_by_label("Filter").fill("")
    count = int(entries.first.locator("small").inner_text())
    assert count > 5
    entries.first.click()
    expect(listed).to_have_count(count)
    expect(listed.first).to_be_in_viewport()
    with and_back(page):
        follow(page, "Search in these documents")
        expect(page.locator("#total")).to_have_text(f"{count} documents")

    page.goto("/document?id=ports&view=profile")
    expect(page.locator("main")).to_contain_text("0702")
    expect(page.get_by_role("button", name="Find similar documents")).to_be_enabled()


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


def typed_query(page):
    return page.locator("[name=query]").input_value()


def test_named_queries_and_their_parameters(page):
    follow(page, "SPARQL")
    current, concept = (
        page.locator("#named [aria-current]"),
        page.get_by_label("concept", exact=True),
    )
    expect(current).to_contain_text("languages")
    page.get_by_label("Find a named query").fill("any depth")
    page.locator("#named button:visible").click()
    expect(current).to_contain_text("subtree")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("Fill in concept")
    expect(concept).to_be_focused()
    concept.fill("employment")
    press(page, "Run")
    expect(page.get_by_label("Result")).to_contain_text("youth unemployment")
    expect(concept).to_have_value("employment")

    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text("# mine")
    expect(current).to_have_count(0)
    expect(page.locator("#opened h2")).to_have_text("Your query")
    set_labels(page, "fr")
    expect(page.get_by_label("Result")).to_contain_text("chômage des jeunes")
    page.reload()
    expect(concept).to_have_value("employment")
    expect(page.get_by_label("Result")).to_contain_text("chômage des jeunes")
    assert typed_query(page).endswith("# mine")

    page.goto("/query?name=proposals&only=mrege")
    expect(page.locator("#outcome")).to_contain_text("Nothing was found with 'mrege' as only")
    page.goto("/query?name=document&id=demo-999")
    expect(page.locator("#outcome")).to_contain_text("There is no document with the id 'demo-999'")


def test_the_query_editor(page):
    follow(page, "SPARQL")
    editor = page.locator(".cm-content")

    def write(text):
        editor.press("Control+a")
        editor.press("Backspace")
        page.keyboard.insert_text(text)

    def complete(typed, offered):
        page.keyboard.type(typed)
        page.get_by_role("option").filter(has_text=offered).first.click()

    write("SELECT * {\n?d ")
    complete("dc", "dct:")
    complete("subj", "dct:subject")
    complete(" ev:droug", "drought")
    complete(" ; a ekg:Docu", "ekg:Document")
    page.keyboard.insert_text(" }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Result")).to_contain_text("document/demo-")
    expect(page.locator(".cm-lineNumbers > :visible")).to_have_text(["1", "2"])

    write('SELECT * {\n  ?s ?p "😀" . OPTINAL { ?s ?p ?o }\n}')
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("line 2, column 15")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean OPTIONAL?")
    expect(page.locator(".cm-lintRange-error")).to_have_text("OPTINAL")

    write("SELECT ?s { ?s ?p ?o } LIMIT 600")
    expect(page.locator(".cm-lintRange-error")).to_have_count(0)
    press(page, "Run")
    expect(page.locator("#count")).to_contain_text("The first 500 rows")
    with page.expect_download() as download:
        press(page, "CSV")
    assert len(download.value.path().read_text().splitlines()) == 601
    write(graph := "CONSTRUCT WHERE { ?s a ekg:Document }")
    press(page, "CSV")
    expect(page.get_by_role("alert")).to_contain_text("can be had as")
    expect(editor).to_have_text(graph)


def test_choosing_labels_keeps_what_is_typed_beside_a_result(page):
    page.get_by_label("Text", exact=True).fill(FISHING)
    press(page, "Suggest descriptors")
    page.get_by_label("Id", exact=True).fill("my-id")
    page.locator(".tick :checked").first.click()
    ticked = page.locator(".tick :checked").count()
    set_labels(page, "de")
    expect(page.get_by_label("Id", exact=True)).to_have_value("my-id")
    expect(page.locator(".tick :checked")).to_have_count(ticked)
    expect(page.locator(".descriptor summary", has_text="Spanien")).to_be_visible()


def test_the_api_page(page):
    follow(page, "API reference")
    expect(page.get_by_text("/v1/projects/{project_id}/suggest-batch").first).to_be_visible()


def test_every_page_is_accessible_fits_a_phone_and_names_no_command(page, drawn):
    axe, faults = Axe(), []
    for path in PAGES:
        page.set_viewport_size({"width": 1280, "height": 800})
        assert page.goto(path).ok or path == "/no-such-page"
        found = axe.run(page, options=WCAG).response["violations"]
        serious = (x for x in found if x["impact"] in ("serious", "critical"))
        faults += [(path, x["id"], x["nodes"][0]["html"]) for x in serious]
        faults += [(path, x) for x in SHELL_ADVICE.findall(page.inner_text("main"))]
        page.set_viewport_size({"width": 360, "height": 700})
        if (width := page.evaluate("document.documentElement.scrollWidth")) > 360:
            faults.append((path, width))
    assert faults == []
