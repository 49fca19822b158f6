"""No form loses or overwrites what was entered. In Chromium, with and without JavaScript."""

import shutil

import pytest
from playwright.sync_api import expect

from eurovoc_kg import Document, KnowledgeGraph
from tests.browser import drop, follow, launched, press, set_labels
from tests.server import eventually, hosted
from tests.support import EX

expect.set_options(timeout=30_000)
COD, WHEAT = "The cod quota for trawlers falls.", "The wheat harvest fills the silos."
TOKEN = "a token for the tests"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(small, tmp_path_factory):
    """Each test judges documents of its own."""
    folder = shutil.copytree(small._session.workspace.root, tmp_path_factory.mktemp("forms") / "kg")
    ids = ("tabs", "plain", "late", "down", "fresh", "replaced", "unseen", "seen", "cleared")
    KnowledgeGraph(folder).add(*(Document(x, COD, "en", subjects=("cod", "salmon")) for x in ids))
    return folder


@pytest.fixture(scope="module")
def site(folder):
    with hosted(folder) as running:
        yield running.address


@pytest.fixture(scope="module")
def chromium():
    with launched() as instance:
        yield instance


@pytest.fixture
def tabs(chromium):
    """Opens tabs that share their cookies, with or without JavaScript."""
    contexts, errors = {}, []

    def opened(address, scripts=True):
        if scripts not in contexts:
            contexts[scripts] = chromium.new_context(java_script_enabled=scripts)
        page = contexts[scripts].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield opened
    for context in contexts.values():
        context.close()
    assert not errors


def choice(page, concept, verdict):
    return page.locator(f'[name="verdict {EX}{concept}"][value={verdict}]')


def comment(page, concept):
    return page.locator(f'[name="comment {EX}{concept}"]')


def saved(page):
    expect(page.get_by_role("status")).to_have_text("Saved.")


def stored(folder, id):
    reviews = [x for x in KnowledgeGraph(folder).reviews() if x.id == id]
    found = ((iri, x) for review in reviews for iri, x in review.judgements.items())
    return {iri.removeprefix(EX): (x.verdict, x.comment) for iri, x in found}


def go_on(page):
    with page.expect_navigation():
        press(page, "Save and go on")


def sign_in(page, name, token=""):
    page.get_by_label("Name").fill(name)
    if token:
        page.get_by_label("Token").fill(token)
    with page.expect_navigation():
        press(page, "Sign in")


def test_a_sheet_writes_only_what_was_changed_on_it(tabs, site, folder):
    for scripts, id in ((True, "tabs"), (False, "plain")):
        address = f"{site}/review?id={id}"
        first = tabs(address, scripts)
        choice(first, "cod", "good").click()
        set_labels(first, "fr")
        second = tabs(address, scripts)
        choice(second, "cod", "bad").click()
        comment(second, "cod").fill("newer")
        go_on(second)
        go_on(first)
        assert stored(folder, id) == {"cod": ("bad", "newer")}
        first.go_back()
        first.go_back()
        go_on(first)
        assert stored(folder, id) == {"cod": ("bad", "newer")}


def test_a_verdict_can_be_cleared_and_an_added_descriptor_removed(tabs, site, folder):
    page = tabs(f"{site}/review?id=cleared")
    box, before = page.get_by_label("A missing descriptor"), page.locator(".judgement").count()
    choice(page, "cod", "good").click()
    box.fill("corn")
    expect(page.get_by_role("listbox")).to_contain_text("wheat for corn")
    box.fill("farmin")
    comment(page, "cod").fill("no Add")
    page.keyboard.press("Enter")
    saved(page)
    expect(box).to_have_value("farmin")
    box.fill("whale")
    with page.expect_navigation():
        box.press("Enter")
    expect(box).to_be_focused()
    page.keyboard.type("11")
    assert stored(folder, "cleared") == {"cod": ("good", "no Add")}

    with page.expect_navigation():
        box.fill("farmin")
        box.press("Enter")
    comment(page, "farming").fill("by mistake")
    choice(page, "farming", "''").click()
    choice(page, "cod", "good").focus()
    page.keyboard.press("0")
    eventually(lambda: page.title() and stored(folder, "cleared") == {"cod": (None, "no Add")})
    page.reload()
    expect(page.locator(".judgement")).to_have_count(before)
    expect(page.locator(".judgement :checked")).to_have_count(0)


def test_a_late_autosave_never_beats_a_later_one(tabs, site, folder):
    slow, quick = tabs(f"{site}/review?id=late"), tabs(f"{site}/review?id=late")
    held = []
    slow.route("**/review?*", lambda route: held.append(route))
    choice(slow, "cod", "bad").click()
    eventually(lambda: slow.title() and held)
    choice(quick, "cod", "good").click()
    saved(quick)
    held[0].continue_()
    expect(slow.get_by_role("status")).to_contain_text("Saved.")
    assert stored(folder, "late") == {"cod": ("good", "")}
    expect(choice(slow, "cod", "good")).to_be_checked()


def test_work_outlasts_a_server_that_is_down_and_a_new_token(tabs, folder):
    with hosted(folder, token=TOKEN) as server:
        page, plain = (
            tabs(f"{server.address}/sign-in?back=/review?id=down", x) for x in (True, False)
        )
        sign_in(page, "Eva", TOKEN)
        sign_in(plain, "Ida", TOKEN)
    page.set_viewport_size({"width": 800, "height": 300})
    choice(page, "cod", "good").click()
    comment(page, "cod").fill("typed in vain?")
    expect(page.get_by_text("Not saved.")).to_be_in_viewport(ratio=1)
    press(page, "Save and go on")
    expect(comment(page, "cod")).to_have_value("typed in vain?")

    with hosted(folder, int(server.address.rpartition(":")[2]), token=TOKEN[::-1]):
        page.reload()
        expect(page.get_by_role("status")).to_contain_text("Not saved. Sign in")
        follow(page, "Sign in")
        sign_in(page, "Eva", TOKEN[::-1])
        expect(comment(page, "cod")).to_have_value("typed in vain?")
        eventually(lambda: stored(folder, "down") == {"cod": ("good", "typed in vain?")})

        choice(plain, "salmon", "bad").click()
        go_on(plain)
        expect(plain.get_by_role("alert")).to_be_in_viewport(ratio=1)
        sign_in(tabs(f"{server.address}/sign-in", False), "Ida", TOKEN[::-1])
        go_on(plain)
        assert stored(folder, "down")["salmon"] == ("bad", "")


def test_a_review_is_of_the_sheet_that_was_shown(tabs, site, folder):
    graph = KnowledgeGraph(folder)
    sign_in(tabs(f"{site}/sign-in"), "Eva")
    page, other = tabs(f"{site}/review?id=fresh&blind=true"), tabs(f"{site}/review?id=replaced")
    shown = graph.review("fresh").suggested
    graph.add(
        Document("replaced", "Salmon swim up the rivers in autumn.", "en"),
        Document("e", "The cod quota falls.", "en", subjects=("fisheries",)),
    )
    graph.train()
    assert graph.review("fresh").suggested != shown
    renaming = tabs(f"{site}/sign-in")
    eventually(lambda: renaming.request.get(f"{site}/document?id=e").ok)
    sign_in(renaming, "Ida")
    choice(page, "cod", "good").click()
    saved(page)
    (review,) = (x for x in graph.reviews() if x.id == "fresh")
    assert (review.who, review.suggested, review.blind) == ("Eva", shown, True)

    choice(other, "cod", "good").click()
    go_on(other)
    expect(other.get_by_role("alert")).to_contain_text("The text has changed")
    expect(choice(other, "cod", "good")).to_be_checked()
    assert not stored(folder, "replaced")
    go_on(other)
    assert stored(folder, "replaced") == {"cod": ("good", "")}


def test_blind_means_that_no_rank_was_seen_before_judging(tabs, site, folder):
    page = tabs(f"{site}/review?id=unseen&blind=true")
    choice(page, "cod", "good").click()
    saved(page)
    page.goto(f"{site}/document?id=unseen")
    follow(page, "Review")
    comment(page, "cod").fill("an afterthought")
    go_on(page)
    page.goto(f"{site}/document?id=seen")
    page.goto(f"{site}/review?id=seen&blind=true")
    choice(page, "cod", "good").click()
    saved(page)
    blind = {x.id: x.blind for x in KnowledgeGraph(folder).reviews()}
    assert (blind["unseen"], blind["seen"]) == (True, False)


def test_no_control_discards_what_was_typed(tabs, site):
    page = tabs(site, scripts=False)
    for path, label in (("/", "Text"), ("/search", "Words"), ("/browse", "Find a concept")):
        page.goto(site + path)
        page.get_by_label(label, exact=True).fill(COD)
        set_labels(page, "fr")
        expect(page.get_by_label(label, exact=True)).to_have_value(COD)

    page.goto(f"{site}/query?name=subtree")
    query = page.get_by_label("Query", exact=True)
    edited = f"{query.input_value()}# my own line"
    query.fill(edited)
    page.locator("[name=concept]").fill("fish")
    set_labels(page, "en")
    expect(query).to_have_value(edited)
    press(page, "Run")
    expect(page.get_by_label("Result")).to_contain_text("salmon")
    assert query.input_value().endswith("# my own line")
    page.locator("#named [value=languages]").click()
    assert page.get_by_label("Earlier query").input_value().endswith("# my own line")


def test_what_was_given_last_is_indexed_all_of_it_and_by_name(tabs, site, tmp_path):
    page = tabs(site)
    text, headings = page.get_by_label("Text", exact=True), page.get_by_role("heading", level=1)
    file = tmp_path / "cod.txt"  # Back restores only a file that is on disk.
    file.write_text(COD)
    page.locator("[type=file]").set_input_files(file)
    press(page, "Suggest descriptors")
    expect(page.locator(".text")).to_have_text([COD])
    page.go_back()
    text.fill(WHEAT)
    press(page, "Suggest descriptors")
    expect(page.locator(".text")).to_have_text([WHEAT])
    page.go_back()
    drop(page, {"one.txt": COD, "two.txt": WHEAT, "broken.pdf": "no PDF"})
    expect(headings).to_have_text(["one.txt", "two.txt"])
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf")
    set_labels(page, "fr")
    expect(headings).to_have_text(["one.txt", "two.txt"])
    expect(page.locator(".text")).to_have_text([COD, WHEAT])

    follow(page, "Another text")
    text.fill(WHEAT)
    file.write_bytes(b"x" * 10_000_001)
    page.locator("[type=file]").set_input_files(file)
    press(page, "Suggest descriptors")
    expect(page.get_by_role("alert")).to_contain_text("cod.txt: The server takes 10 MB")
    expect(text).to_have_value(WHEAT)


def test_an_ambiguous_parameter_and_a_failed_download_without_scripts(tabs, site):
    page = tabs(f"{site}/query?name=documents-about&concept=5641", scripts=False)
    expect(page.locator("#reading")).to_contain_text("is the descriptor wheat")
    follow(page, "5641 produce")
    expect(page.get_by_label("Result")).to_contain_text("Cod quota")
    query = page.get_by_label("Query", exact=True)
    query.fill(broken := "SELECT * { VALUES ?concept { } ?s ?p }")
    press(page, "CSV")
    expect(page.get_by_role("alert")).to_contain_text(f"line 1, column {len(broken)}.")
    expect(query).to_have_value(broken)
