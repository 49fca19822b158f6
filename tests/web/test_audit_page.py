"""The Audit page and the report, in a browser and without scripts."""

import io
import shutil
import zipfile

import lxml.html
import pytest

from eurovoc_kg.edits.proposal_list import listed_proposals
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.snapshot import Snapshot
from tests.browser import follow, launched, press
from tests.proposals import TERM, WORDING, propose
from tests.server import eventually, hosted

MERGE, MOVE = "merge_fish_seafood", "move_ship_trade"
LINKS = [
    f"related_{a}_{b}"
    for a in ("cod", "catch", "food", "seafood")
    for b in ("ship", "tariff", "trade")
]
CODES = [TERM, "synonym_cod", MERGE, "merge_fish_catch", "split_catch", MOVE, *LINKS]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(fisheries, tmp_path_factory):
    folder = shutil.copytree(fisheries, tmp_path_factory.mktemp("audit") / "kg")
    propose(folder, CODES, WORDING)
    return folder


@pytest.fixture(scope="module")
def site(folder):
    with hosted(folder) as server:
        yield server


@pytest.fixture(scope="module")
def chromium():
    with launched() as instance:
        yield instance


@pytest.fixture
def graph(folder):
    """Another editor. Afterwards, all decisions and edits are taken back."""
    yield (graph := Snapshot(folder))
    graph.withdraw(*graph.decisions())
    for code, listed in listed_proposals(graph.contents).items():
        if listed.edit:
            graph.edit(code, discard=True)


@pytest.fixture
def page(chromium, site):
    errors, page = (
        [],
        chromium.new_page(base_url=site.address, viewport={"width": 1280, "height": 800}),
    )
    page.on("pageerror", errors.append)
    yield page
    page.close()
    assert not errors


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    return expect


def html(site, path, **parameters):
    return lxml.html.fromstring(site.http.get(path, params=parameters).text)


def words(element):
    return " ".join(element.text_content().split())


def sides(card):
    return {words(x[0]): words(x[1]) for x in card.find_class("sides")[0]}


def test_cards_say_what_accept_does_and_which_documents_are_whose(site, graph):
    cards = html(site, "/audit", kind="all").find_class("proposal")
    assert [x.get("id") for x in cards[:2]] == [f"proposal-{TERM}", "proposal-synonym_cod"]
    assert all(words(x.find_class("effect")[0]).startswith("Accept to ") for x in cards)
    term, _, _, merge, split, *_ = cards
    assert "“fish” is deprecated, and “seafood” takes its labels" in words(merge)
    for text in ("A fish that Ottokar sells.", "BH", "hareng", "Brunhilde swims."):
        assert text in words(term.find_class("evidence")[0])
    assert list(map(words, term.find_class("years")[0])) == ["1 2019", "0 2020", "4 2021"]
    one, two = "The text of work-one.", "The text of work-two."
    assert list(sides(split).values()) == [one, two]
    assert sides(merge) == {"Documents on “fish”": one, "Documents on “seafood”": two}
    report = words(html(site, "/audit/report"))
    assert "documents on “fish” work-one documents on “seafood” work-two" in report
    graph.edit(MERGE, reverse=True)
    [turned] = html(site, "/audit", kind="all", q="merge “seafood”").find_class("proposal")
    assert list(sides(turned).items()) == list(sides(merge).items())[::-1]
    assert "The audit proposed to merge “fish” into “seafood”: Many" in words(turned)


def test_the_home_page_counts_what_is_listed(site, graph):
    graph.propose("deprecate", "tariff")
    assert f"<b>{len(CODES) + 1}</b> proposals" in site.http.get("/").text


def test_the_label_language_holds_everywhere_and_no_command_is_advised(site, graph):
    graph.accept(MOVE)
    for path in ("/audit", "/audit/report", "/audit/changes"):
        text = words(html(site, path, kind="move", labels="de").find(".//main"))
        assert "“Schiff” under “trade”" in text
        assert "“ship”" not in text and "eurovoc-kg" not in text
    assert "“ship” under" in site.http.get("/audit/report?labels=en").text
    site.http.cookies.clear()
    with zipfile.ZipFile(io.BytesIO(site.http.get("/audit/change-set.zip").content)) as archive:
        assert b"INSERT DATA" in archive.read("update.ru")


def test_without_scripts_a_decided_card_stays_in_view(site, graph):
    first = html(site, "/audit", kind="related", status="open")
    form = first.find_class("proposal")[4].find(".//form")
    code = form.fields["code"]
    fields = dict(form.form_values()) | {"decision": "reject"}
    reply = site.http.post(form.action, data=fields, headers={"Origin": site.address})
    assert reply.headers["location"].endswith(f"#proposal-{code}")
    after = lxml.html.fromstring(site.http.get(reply.headers["location"]).text)
    assert "Rejected by" in words(after.get_element_by_id(f"proposal-{code}"))
    eventually(
        lambda: site.select(
            f"SELECT * {{ ?d ekg:accepted false FILTER CONTAINS(STR(?d), '{code}') }}"
        )
    )
    # The list of open ones is now shorter, and Next must not skip one.
    [following] = first.xpath("//a[@rel='next']/@href")
    assert f'id="proposal-{sorted(LINKS)[10]}"' in site.http.get(following).text


def test_deciding_and_withdrawing_leave_the_page_where_it_is(page, graph, expect):
    page.goto("/audit?kind=related&status=open")
    other, card = (page.locator(".proposal").nth(n) for n in (6, 7))
    other.locator("summary").click()
    other.get_by_label("Your note").fill("Not yet saved")
    card.evaluate("x => x.scrollIntoView({block: 'center'})")
    top = page.evaluate("scrollY")
    for button, status, count in (("Accept", "Accepted by", 11), ("Withdraw", "Accept to", 12)):
        press(card, button)
        expect(card).to_contain_text(status)
        expect(page.locator("#statuses")).to_contain_text(f"open ({count})")
        assert page.evaluate("scrollY") == top > 500
    expect(other.get_by_label("Your note")).to_have_value("Not yet saved")
    assert not graph.decisions()


def test_editing_and_proposing(page, graph, expect):
    page.goto("/audit")
    card = page.locator(f"#proposal-{TERM}")
    card.locator("summary").click()
    card.get_by_label("Label").fill("<i>herring</i>")
    card.get_by_label("Variants").fill("kipper\nsild")
    card.get_by_label("Descriptor").fill("whale")
    page.keyboard.press("Enter")
    expect(card.get_by_role("alert")).to_contain_text("no concept")
    expect(card.get_by_label("Label")).to_have_value("<i>herring</i>")
    card.get_by_label("Descriptor").fill("food")
    card.get_by_label("Your note").fill("Asked for twice.")
    press(card, "Accept")
    expect(card).to_contain_text("Accepted: add “<i>herring</i>” under “food”")
    expect(card.locator("blockquote")).to_contain_text("Asked for twice.")
    edit = listed_proposals(graph.contents)[TERM].edit
    assert (edit.typed, edit.change.variants) == (["labels", "variants"], ["kipper", "sild"])
    card.locator("summary").click()
    card.get_by_label("Add it as").select_option("synonym")
    press(card, "Save")
    expect(card).to_contain_text("Accepted: add “<i>herring</i>” as a synonym of “food”")
    card.locator("summary").click()
    card.get_by_label("Label").fill("herring")
    press(card, "Withdraw")
    expect(card).to_contain_text("Accept to add “herring” as a synonym")

    page.goto("/audit?kind=deprecate")
    page.locator("#own summary").click()
    page.get_by_label("Descriptor").fill("trade")
    press(page, "Propose")
    expect(page.get_by_role("alert")).to_contain_text("needs a successor")
    page.get_by_label("Successor").fill("food")
    press(page, "Propose")
    own = page.locator(".proposal")
    expect(own).to_contain_text("Accept to deprecate “trade” for “food”")
    own.locator("summary").click()
    press(own, "Delete the proposal")
    expect(own).to_have_count(0)


def test_conflicts_and_stale_tabs(page, graph, expect):
    graph.accept(MERGE, who="Eva")
    page.goto("/audit?kind=merge")
    card, alert = page.locator("#proposal-merge_fish_catch"), page.get_by_role("alert")
    press(card, "Accept")
    expect(alert).to_contain_text("merge “fish” into “seafood”")
    expect(alert).to_be_in_viewport()
    press(alert, "Withdraw")
    expect(alert).to_have_count(0)
    expect(page.locator(f"#proposal-{MERGE}")).to_contain_text("Accept to")
    graph.reject("merge_fish_catch", who="Eva")
    press(card, "Accept")
    expect(alert).to_contain_text("Eva has rejected it")
    graph.accept("merge_fish_catch", who="Eva")
    press(card, "Withdraw")
    expect(alert).to_contain_text("Eva has accepted it")
    assert {code: x.status for code, x in graph.decisions().items()} == {
        "merge_fish_catch": "accepted"
    }


def test_a_phone_needs_no_sideways_scrolling_and_the_report_leads_back(page, graph):
    graph.accept(TERM)
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/audit?kind=all", "/audit/changes", "/audit/report"):
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    follow(page, "← Back to the workbench")
    page.wait_for_url("**/audit")


def test_a_new_audit_or_none(site, folder):
    """It comes last, as it changes the audit."""
    [card] = html(site, "/audit", kind="move").find_class("proposal")
    form = card.find(".//form")
    Snapshot(folder).accept("split_catch")
    propose(folder, [], **{MOVE: "move_ship_food"})
    eventually(lambda: "“ship” under “food”" in site.http.get("/audit?kind=move").text)
    refused = site.write("/audit", dict(form.form_values()) | {"decision": "accept"})
    assert "a new audit has changed it" in refused.text
    with Workspace(folder).write() as draft:
        del draft.layers["audit"]
    eventually(lambda: "has no audit" in site.http.get("/audit").text)
    text = words(html(site, "/audit").find(".//main"))
    assert "No present audit proposes this." in text and "Withdraw" in text
    assert "eurovoc-kg" not in text and text.count("Run the audit") == 1
