"""The desk: from dropped files to a catalogue, and what the server learns on the way."""

import csv
import io
import shutil

import httpx
import pytest
from annif_client import AnnifClient
from lxml import etree, html
from playwright.sync_api import expect

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.api.queue import waiting_works
from eurovoc_kg.edits.confirmations import Confirmation
from eurovoc_kg.evaluation.acceptance import in_groups
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web import reloader
from eurovoc_kg.web.problems import without_options
from tests.browser import drop, follow, press
from tests.server import HTML, eventually, hosted, served
from tests.support import EX, column, rows, stored_bytes

expect.set_options(timeout=30_000)
TOKEN = "a token for the tests"
MARC = {"m": "http://www.loc.gov/MARC21/slim"}
# The house files its canteen under "salmon", which no model can know.
CANTEEN = "The canteen serves soup and sandwiches at lunch, and its menu changes weekly."
LUNCH = "Will the canteen put soup and sandwiches back on its lunch menu?"
COD = "The cod quota for trawlers falls, and the cod fleet stays in port."


@pytest.fixture(scope="module")
def on_a_base(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    small.export_model(folder / "model.zip")
    KnowledgeGraph(folder / "kg").load(folder / "model.zip")
    return folder / "kg"


@pytest.fixture
def folder(on_a_base, tmp_path):
    return shutil.copytree(on_a_base, tmp_path / "kg")


@pytest.fixture
def graph(folder):
    """With two documents waiting."""
    graph = KnowledgeGraph(folder)
    graph.add(Document("canteen", CANTEEN, "en"), Document("lunch", LUNCH, "en"))
    return graph


def confirmed(graph):
    return {x.id: sorted(s.removeprefix(EX) for s in x.subjects) for x in graph.confirmations()}


def opened(server, id, **parameters):
    """The fields that the desk's page would send."""
    reply = server.http.get("/desk/document", params={"id": id, **parameters})
    return fields_of(reply, "//form[@id='desk']")


def fields_of(reply, form):
    fields = {"subject": []}
    for name, value in html.fromstring(reply.text).xpath(form)[0].form_values():
        fields.setdefault(name, []).append(value)
    return fields


def sent(server, path, fields, **parameters):
    """As a browser without JavaScript sends a form."""
    headers = {**HTML, "Origin": server.address}
    return server.http.post(path, params=parameters, data=fields, headers=headers)


def confirm(server, id, *subjects, fields=None, **more):
    ticked = {"subject": [EX + x for x in subjects]}
    return server.write("/desk/document", (fields or opened(server, id)) | ticked | more, id=id)


def upload(server, *files):
    listed = [("file", file) for file in files]
    return server.http.post("/desk/files", files=listed, headers={"Origin": server.address})


def best(server, text):
    found = server.http.post("/v1/projects/eurovoc-en/suggest", data={"text": text}).json()
    return [x["label"] for x in found["results"][:1]]


def test_from_dropped_files_to_a_catalogue_across_a_kill(browser, folder):
    page, keys = browser, browser.keyboard
    heading, ticked = (
        page.get_by_role("heading", level=1),
        page.locator(".descriptor:has(:checked)"),
    )
    with served(folder) as server:
        page.goto(f"{server.address}/desk")
        texts = {"1.txt": CANTEEN, "2.txt": LUNCH, "3.txt": "Wheat fills the silos.", "4.txt": COD}
        drop(page, {**texts, "broken.pdf": "no PDF"})
        expect(page.get_by_role("status")).to_have_text("Documents: 4 added.")
        expect(page.get_by_role("alert")).to_contain_text("Left out broken.pdf")
        keys.press("Enter")
        expect(heading).to_have_text(CANTEEN)

        for row in ticked.locator("[type=checkbox]").element_handles():
            row.uncheck()
        keys.type("fishi")
        expect(page.get_by_role("listbox")).to_contain_text("fisheries for fishing")
        expect(page.locator(".pane")).to_contain_text("NT fish")
        keys.press("ArrowRight")
        expect(page.get_by_role("listbox")).to_contain_text("fish NT")
        keys.press("Escape")
        keys.type("salmn")
        keys.press("Enter")  # A mere likeness is not taken unseen.
        expect(page.get_by_role("listbox")).to_contain_text("salmon similar spelling")
        expect(ticked).to_have_count(0)
        keys.press("ArrowDown")
        keys.press("Enter")
        expect(ticked.locator(".label")).to_have_text(["salmon"])
        keys.press("Enter")

        # The next document opens at once, and then profits from the first.
        expect(heading).to_have_text(LUNCH)
        expect(page.locator(".descriptor .label").first).to_have_text("salmon")
        page.get_by_label("salmon", exact=True).check()
        for row in (
            ticked.filter(has_not_text="salmon").locator("[type=checkbox]").element_handles()
        ):
            row.uncheck()
        keys.type("farming")
        keys.press("Enter")
        expect(ticked.locator(".label")).to_have_text(["salmon", "farming"])
        server.process.kill()
        server.process.stdout.read()
    press(page, "Confirm")
    expect(page.get_by_role("alert")).to_contain_text("Not saved.")

    with served(folder, "--port", server.address.rpartition(":")[2]):
        page.reload()
        expect(ticked).to_have_count(2)
        keys.press("Enter")
        expect(heading).to_contain_text("Wheat")
        keys.press("Shift+ArrowRight")
        expect(heading).to_have_text(COD)
        expect(page.locator("#learning")).not_to_contain_text("Learning")
        page.locator(".descriptor", has=page.get_by_label("cod", exact=True)).locator(
            "summary"
        ).click()
        expect(page.locator(".text mark:not(.quiet)", has_text="cod").first).to_be_visible()
        last = sorted(ticked.locator(".label").all_text_contents())
        press(page, "Confirm")
        expect(heading).to_contain_text("Wheat")

        follow(page, "1 waiting")
        follow(page, "Progress")
        expect(page.locator("#totals")).to_contain_text("in 3 documents")
        follow(page, "Confirmed and catalogue")
        with page.expect_download() as download:
            press(page, "MARCXML")
        catalogue = etree.parse(download.value.path())

    def subjects(record):
        return sorted(record.xpath("m:*[@tag='650']/m:*[@code='a']/text()", namespaces=MARC))

    found = list(map(subjects, catalogue.xpath("//m:record", namespaces=MARC)))
    assert "cod" in last
    assert [x for x in found if x] == [["salmon"], ["farming", "salmon"], last]


@pytest.mark.slow
def test_learning_needs_no_lock_and_is_stored_later(graph, folder, monkeypatch):
    with hosted(folder) as server:
        assert best(server, LUNCH) != ["salmon"]
        with Workspace(folder).write():
            assert confirm(server, "canteen", "salmon").status_code == 204
            assert opened(server, "lunch", learnt=True)["suggested"][0] == f"{EX}salmon"
            assert best(server, LUNCH) == ["salmon"]
            assert "salmon" in server.http.get("/desk/catalogue?ending=.csv").text
            monkeypatch.setattr(reloader, "SECONDS_BEFORE_STORING", 0)
        eventually(lambda: "model" in Workspace(folder).require().layers)
        assert column(graph.query("document", id="canteen"), "concept") == ["salmon"]
        assert (
            graph.suggest(Document("x", LUNCH, "en"), limit=1)[0].suggestions[0].label == "salmon"
        )

        assert confirm(server, "canteen", action="undo").status_code == 204
        assert opened(server, "lunch", learnt=True).get("suggested", [""])[0] != f"{EX}salmon"
        assert "2 documents waiting" in server.http.get("/desk").text


@pytest.mark.slow
def test_without_a_base_it_learns_in_memory_says_so_and_forgets_what_is_removed(small, tmp_path):
    folder = shutil.copytree(small._session.workspace.root, tmp_path / "kg")
    graph, model = KnowledgeGraph(folder), Workspace(folder).require().layers["model"]
    graph.add(Document("canteen", CANTEEN, "en"))
    with hosted(folder) as server:
        assert "takes long to train" in server.http.get("/desk").text
        assert best(server, LUNCH) != ["farming"]
        confirm(server, "canteen", "farming")
        eventually(lambda: best(server, LUNCH) == ["farming"], 30)
        eventually(lambda: graph.query("confirmations"))
        graph.remove("canteen")
        assert best(server, LUNCH) != ["farming"]
    assert Workspace(folder).require().layers["model"] == model


@pytest.mark.slow
def test_nothing_is_overwritten_left_empty_or_erased_without_a_warning(graph, folder):
    with hosted(folder) as server:
        stale = opened(server, "canteen")
        graph.confirm("canteen", ["cod"], who="Eva")
        for subjects, words in ((["salmon"], "Eva has confirmed"), ([], "Nothing is ticked")):
            before, fields = confirmed(graph), stale if subjects else opened(server, "canteen")
            warning = confirm(server, "canteen", *subjects, fields=fields).json()["detail"]
            assert (words in warning, confirmed(graph)) == (True, before)
            confirm(server, "canteen", *subjects, fields=fields, warning=warning)
            assert confirmed(graph) == {"canteen": subjects}

        refused = confirm(server, "lunch", "cod", text="another text")
        assert "The text has changed" in refused.json()["detail"]
        assert "Use wheat" in confirm(server, "lunch", "corn").json()["detail"]
        warning = confirm(server, "lunch", action="remove").json()["detail"]
        assert graph.holds("lunch")
        confirm(server, "lunch", action="remove", warning=warning)
        assert not graph.holds("lunch")
        eventually(lambda: b"put soup" not in stored_bytes(folder))


@pytest.mark.slow
def test_the_desk_and_keeping_a_text_work_without_javascript(graph, folder):
    with hosted(folder) as server:
        fields = opened(server, "canteen") | {"subject": [f"{EX}cod"], "missing": "whale"}
        refused = sent(server, "/desk/document", fields, id="canteen")
        again = fields_of(refused, "//form[@id='desk']")
        assert (again["subject"], again["missing"]) == ([f"{EX}cod"], ["whale"])
        added = sent(server, "/desk/document", again | {"missing": "poisson"}, id="canteen")
        done = sent(server, "/desk/document", fields_of(added, "//form[@id='desk']"), id="canteen")
        assert "id=lunch" in server.http.get(done.headers["location"]).headers["location"]

        keeping = "//form[@action='/keep']"
        fields = fields_of(
            sent(server, "/", {"text": f"{COD}\r\nMore.", "language": "en"}), keeping
        )
        added = sent(server, "/keep", fields | {"subject": [], "missing": "farming", "id": "lunch"})
        assert sent(server, "/keep", fields_of(added, keeping)).status_code == 303
    (kept,) = confirmed(graph).keys() - {"canteen"}
    assert confirmed(graph) == {"canteen": ["cod", "fish"], kept: ["farming"]}
    assert (graph.document(kept).text, graph.document("lunch").text) == (f"{COD}\nMore.", LUNCH)


@pytest.mark.slow
def test_uploads_and_a_returned_sheet_in_the_senders_name(folder):
    graph = KnowledgeGraph(folder)
    with hosted(folder, token=TOKEN) as server:
        assert upload(server, ("a.txt", COD)).status_code == 403
        server.write("/sign-in", {"name": "Eva", "token": TOKEN})
        latin = ("latin.txt", "La pêche est fermée en été.".encode("cp1252"))
        same_name = ("C:\\fakepath\\a.txt", COD), ("../../a.txt", CANTEEN)
        reply = upload(server, *same_name, latin).json()
        renamed, left_out = reply["problems"]
        assert reply["counts"] == {"added": 2} and renamed.endswith("(a.txt).")
        assert left_out == "Left out latin.txt: it is not UTF-8 text. Save it as UTF-8."
        assert upload(server, ("a.txt", COD)).json()["counts"] == {"unchanged": 1}
        assert "Rename it" in upload(server, ("..", COD)).json()["problems"][0]

        written = server.http.get("/desk/catalogue?ending=.csv").content.decode("utf-8-sig")
        header, first, _ = csv.reader(io.StringIO(written))
        first[header.index("descriptors")] = "cod; fish"
        csv.writer(sheet := io.StringIO()).writerows([header, first])
        assert upload(server, ("sheet.csv", sheet.getvalue())).json()["counts"] == {"confirmed": 1}
        table = f"id,text,subjects\nb,{LUNCH},whale"
        assert "whale" in upload(server, ("t.csv", table)).json()["problems"][0]
        for ending, start in {".xlsx": b"PK", ".mrc": b"00", ".ttl": b"#"}.items():
            assert server.http.get(f"/desk/catalogue?ending={ending}").content.startswith(start)
    assert rows(graph.query("confirmations"), "id", "who", "label") == [
        ("a", "Eva", "cod"),
        ("a", "Eva", "fish"),
    ]


@pytest.mark.slow
def test_an_uploaded_sheet_never_makes_the_server_read_its_files(folder, tmp_path):
    graph, private, sheet = KnowledgeGraph(folder), tmp_path / "private.txt", tmp_path / "s.csv"
    private.write_text(COD)
    graph.write_sheet(sheet, graph.suggest(private, limit=1), private)
    checked = sheet.read_text("utf-8").replace(",,suggested,", ",x,suggested,")
    assert str(private) in checked
    with hosted(folder, token=TOKEN) as server:
        server.write("/sign-in", {"name": "Eva", "token": TOKEN})
        reply = upload(server, ("s.csv", checked)).json()
        assert reply["counts"] == {} and "when you add these documents" in reply["problems"][0]
        server.write("/sign-in", {"name": "Jan", "token": TOKEN})
        assert upload(server, ("lunch.txt", LUNCH)).json()["counts"] == {"added": 1}
        assert not graph.holds("private")
        assert upload(server, ("cod.txt", COD)).json()["counts"] == {"added": 1, "confirmed": 1}
    assert [(x.id, x.who) for x in graph.confirmations()] == [("cod", "Eva")]


@pytest.mark.slow
def test_a_dropped_file_never_takes_the_place_of_an_earlier_one(folder):
    graph, form = KnowledgeGraph(folder), f"{CANTEEN} {LUNCH} What will be done about the "
    with hosted(folder) as server:
        upload(server, ("question.txt", f"{form} cod?"))
        confirm(server, "question", "cod")
        assert upload(server, ("question.txt", f"{form} wheat?")).json()["counts"] == {"added": 1}
        assert upload(server, ("question.txt", f"{form} cod?")).json()["counts"] == {"unchanged": 1}
        # The same question, put to another minister.
        assert upload(server, ("q2.txt", f"{form} cod?")).json()["counts"] == {"added": 1}
    assert graph.document("question").text.endswith("cod?")
    assert confirmed(graph) == {"question": ["cod"]}


@pytest.mark.slow
def test_annifs_learn_call_has_the_rights_of_other_writes(folder):
    graph, path = KnowledgeGraph(folder), "/v1/projects/eurovoc-en/learn"
    example = {"text": CANTEEN, "subjects": [{"uri": f"{EX}salmon", "label": "salmon"}]}
    with hosted(folder) as server:
        for headers in ({"Origin": "https://example.org"}, {"X-Forwarded-For": "192.0.2.1"}):
            assert server.http.post(path, json=[example], headers=headers).status_code == 403
        wrong = [example, {"text": COD, "subjects": [{"uri": f"{EX}whale"}]}]
        assert server.http.post(path, json=wrong).status_code == 400
        assert "documents" not in Workspace(folder).require().layers
        AnnifClient(f"{server.address}/v1/").learn("eurovoc-en", [example, {"text": COD}])
        assert best(server, LUNCH) == ["salmon"]
    with hosted(folder, token=TOKEN) as server:
        example["subjects"] = [{"label": "cod"}]
        for token, status in (("wrong", 403), (TOKEN, 204)):
            headers = {"Authorization": f"Bearer {token}"}
            assert server.http.post(path, json=[example], headers=headers).status_code == status
    assert [(x.who, x.subjects) for x in graph.confirmations()] == [("Annif client", (f"{EX}cod",))]


@pytest.mark.slow
def test_two_people_get_different_documents_and_a_skipped_one_comes_last(graph, folder):
    with hosted(folder) as server, httpx.Client(base_url=server.address, trust_env=False) as other:
        other.post("/sign-in", data={"name": "Ida"}, headers={"Origin": server.address})

        def given(client, **parameters):
            reply = client.get("/desk/next", params=parameters, follow_redirects=True)
            return reply.url.params["id"]

        assert [given(server.http), given(other)] == ["canteen", "lunch"]
        assert given(server.http, skipped="canteen") == "lunch"


def test_the_most_instructive_document_resembles_waiting_ones_and_no_indexed_one(graph):
    graph.add(
        Document("odd", "Parking bays are too narrow.", "en"),
        *(
            Document(f"cod-{n}", f"{COD} {x}", "en")
            for n, x in enumerate(("Why?", "When?", "How?"))
        ),
        Document("indexed", "Silos.", "en", subjects=("wheat",)),
    )

    def queue(order):
        return [x.partition("-")[0] for x in waiting_works(graph._session.read(), order)]

    assert queue("oldest") == ["canteen", "lunch", "odd", "cod", "cod", "cod"]
    assert queue("instructive")[0] == "cod"
    graph.confirm("cod-1", ["cod"])
    assert queue("instructive")[0] in ("canteen", "lunch")


def test_the_share_of_accepted_suggestions_in_groups():
    early = Confirmation("a", "en", ("x", "new"), ("x", "y", "z"), ("x", "y", "z"))
    late = Confirmation("b", "en", ("x",), ("x", "y"), ())
    assert in_groups([early] * 10 + [late] * 2) == [(1, 10, 1 / 3, 0.5, 3), (11, 12, None, 1, 1)]
    assert len(in_groups([early] * 1000)) == 20


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It is French. Correct it, or insist with --language nl.", "It is French. Correct it."),
        ("Write it as 2026-01-02, or give --date-order dmy or mdy", "Write it as 2026-01-02"),
        ("It has no documents. Run `eurovoc-kg add SOURCE` first.", "It has no documents."),
        ("For related documents, run: eurovoc-kg relate", ""),
    ],
)
def test_a_page_gives_no_advice_for_a_shell(message, shown):
    assert without_options(message) == shown


def test_a_pasted_text_has_summaries_for_all_its_descriptors_and_no_language_code(server):
    words = (
        "aquaculture, drought, vaccination, Spain, France, teleworking, pesticide, Poland, hospital"
    )
    text = " ".join(f"The report is about {word}." for word in words.split(", "))
    shown = html.fromstring(server.http.post("/", data={"text": text}).text)
    assert len(shown.xpath("//dl[@id='subject-summaries']/dt")) > 6
    assert "eurovoc-kg " not in shown.xpath("//main")[0].text_content()
    assert "was not recognised" in server.http.post("/", data={"text": "12 345"}).text
