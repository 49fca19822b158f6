import gzip
import json
import time
from types import SimpleNamespace

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.net import addresses, client
from eurovoc_kg.profile.subject_relevance import subject_relevance
from eurovoc_kg.text.relevance import Terms
from eurovoc_kg.thesaurus.lookup import Lookup
from tests.cellar import handler_for
from tests.samples import journal_html, news_page, read, saved
from tests.support import SMALL_THESAURUS, ask, cli, column, serving, write_turtle

HTML = {"Content-Type": "text/html"}


class Site:
    def __init__(self):
        self.address = ""
        self.requests = []
        self.replies = {
            "/quota": (200, HTML, news_page("Cod quota falls", "Trawlers may land less cod.")),
            "/menu": (200, HTML, news_page("A new canteen", "On Fridays it serves salmon.")),
            "/wheat": (200, HTML, news_page("Harvest", "The wheat fills the silos.")),
        }

    def announce(self, *links):
        items = "".join(
            f"<item><link>{link}</link><pubDate>Sun, 03 May 2020 10:00:00 GMT</pubDate></item>"
            for link in links
        )
        content = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
        self.replies["/feed"] = 200, {"ETag": f'"{len(content)}"'}, content.encode()

    def answer(self, path, headers, body):
        self.requests.append(path)
        reply = self.replies.get(path.partition("?")[0], (404, {}, b""))
        return (304, {}, b"") if headers.get("If-None-Match", "") == reply[1].get("ETag") else reply


@pytest.fixture
def site():
    served = Site()
    with serving(handler_for(served.answer)) as served.address:
        yield served


@pytest.fixture
def graph(loaded):
    return loaded(SMALL_THESAURUS)


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    clock = SimpleNamespace(time=time.time, monotonic=lambda: 0.0, sleep=asked.append)
    monkeypatch.setattr(client, "time", clock)
    return asked


@pytest.fixture
def public(site, monkeypatch, pauses):
    """The site under a name that counts as public. Every name still leads to loopback."""
    monkeypatch.setattr(
        addresses, "resolve", lambda name: addresses.Host(["127.0.0.1"], name == "news.example")
    )
    return site.address.replace("127.0.0.1", "news.example")


def titles(news):
    return [article.title for article in news.articles]


def test_it_keeps_what_names_the_subject_or_a_narrower_term_and_ranks_it(site, graph):
    site.announce("/menu", "/wheat", "/quota?utm_source=rss#top")
    graph.follow(f"{site.address}/feed", about=["pêche"])
    news = graph.monitor()
    assert [(a.title, a.terms, a.date, a.id) for a in news.articles] == [
        ("Cod quota falls", ["cod"], "2020-05-03", f"{site.address}/quota"),
        ("A new canteen", ["salmon"], "2020-05-03", f"{site.address}/menu"),
    ]
    assert (news.pages_read, news.left_out) == (3, [])
    assert column(graph.query("news"), "title") == titles(news)
    assert not any("Cookie" in d.text for d in Texts(graph._session.read().state).documents)
    assert not ask(graph, "?document dct:subject ?concept")


def test_a_name_is_no_subject(site, graph):
    site.replies["/hack"] = (
        200,
        HTML,
        news_page("A data leak", "The firm hired Joe Salmon to help."),
    )
    site.announce("/hack", "/menu")
    graph.follow(f"{site.address}/feed", about=["fisheries"])
    assert titles(graph.monitor()) == ["A new canteen"]


def test_a_story_on_glyphosate_is_about_the_environment_and_one_on_hacking_is_not(data, eurovoc):
    hacking, glyphosate = (
        subject_relevance(read(data / "pages" / name)[0], environment(eurovoc), eurovoc.indexer())
        for name in ("tagesschau.de.rheinmetall.html", "lopinion.fr.glyphosate.html")
    )
    assert hacking == (0, []) and glyphosate.score > 0


def environment(graph):
    return Lookup(graph.thesaurus).with_fields("52 ENVIRONMENT")


def test_a_run_fetches_only_what_is_new(site, graph):
    site.announce("/quota", "/wheat")
    graph.follow(f"{site.address}/feed", about=["56 FOOD"], words=["canteens"])
    assert len(graph.monitor().articles) == 2
    site.requests.clear()
    again = graph.monitor()
    assert (again.articles, again.layers, site.requests) == ([], [], ["/robots.txt", "/feed"])
    site.announce("/menu", "/quota?utm_medium=x", "/wheat")
    site.requests.clear()
    assert titles(graph.monitor()) == ["A new canteen"]
    assert site.requests == ["/robots.txt", "/feed", "/menu"]


def test_a_new_subject_looks_again_and_a_removed_article_stays_away(site, graph):
    site.announce("/quota", "/wheat")
    graph.follow(f"{site.address}/feed", words=["trawler"])
    assert titles(graph.monitor()) == ["Cod quota falls"]
    graph.remove(f"{site.address}/quota")
    site.announce("/quota", "/wheat", "/menu")
    assert titles(graph.monitor()) == []
    assert not ask(graph, "?match a ekg:NewsMatch")
    graph.follow(f"{site.address}/feed", words=["silo"])
    assert titles(graph.monitor()) == ["Harvest"]


def test_articles_are_scored_again_under_a_new_thesaurus(site, graph, tmp_path):
    site.announce("/quota")
    graph.follow(f"{site.address}/feed", about=["fisheries"])
    (before,) = graph.monitor().articles
    graph.load(
        write_turtle(tmp_path / "new.ttl", SMALL_THESAURUS + ':cod skos:altLabel "quota"@en .')
    )
    assert {x.layer: x.stale for x in graph.status()}["news"] == "structure changed"
    graph.monitor()
    assert not any(layer.stale for layer in graph.status())
    assert column(graph.query("news"), "score")[0] > before.score


def test_atom_and_lists_of_addresses(site, graph, tmp_path):
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/x"/><link href="quota"/></entry></feed>'
    site.replies["/atom"] = 200, {"Content-Encoding": "gzip"}, gzip.compress(atom.encode())
    site.replies["/list"] = 200, {}, f"# Today\n{site.address}/menu\n".encode()
    lines = ["URL", "", *(f"{site.address}/{path}" for path in ("atom", "list", "wheat"))]
    graph.follow(saved(tmp_path / "list.txt", "\r\n".join(lines)))
    assert sorted(titles(graph.monitor())) == ["A new canteen", "Cod quota falls", "Harvest"]
    site.requests.clear()
    assert graph.monitor().pages_read == 0
    assert site.requests == ["/robots.txt", "/atom", "/list"]


def test_robots_txt_is_honoured_also_after_a_redirect(site, graph, pauses):
    site.replies["/robots.txt"] = 200, {}, b"User-agent: *\nDisallow: /quo*\nCrawl-delay: 7\n"
    site.replies["/short"] = 302, {"Location": "/quota"}, b""
    site.announce("/quota", "/short", "/menu")
    graph.follow(f"{site.address}/feed")
    news = graph.monitor()
    assert titles(news) == ["A new canteen"]
    assert [record.reason for record in news.left_out] == ["the site's robots.txt forbids it"] * 2
    assert (site.requests, pauses) == (["/robots.txt", "/feed", "/short", "/menu"], [7, 7, 7])


def test_a_failing_robots_txt_allows_nothing(site, graph):
    site.replies["/robots.txt"] = 503, {}, b""
    graph.follow(f"{site.address}/quota")
    assert (len(graph.monitor().left_out), site.requests) == (1, ["/robots.txt"])


def test_a_passing_failure_is_tried_again_and_a_lasting_one_is_told_once(site, graph):
    working, site.replies["/quota"] = site.replies["/quota"], (500, {}, b"")
    site.announce("/quota", "/gone", "/menu", "/wheat")
    graph.follow(f"{site.address}/feed", f"{site.address}/no-feed")
    first = graph.monitor(limit=3)
    assert (titles(first), len(first.left_out)) == (["A new canteen"], 3)
    graph.unfollow(f"{site.address}/no-feed")
    site.replies["/quota"] = working
    second = graph.monitor()
    assert (sorted(titles(second)), second.left_out) == (["Cod quota falls", "Harvest"], [])


def test_a_feed_that_is_out_of_order_is_still_followed(site, graph):
    site.announce("/wheat")
    graph.follow(f"{site.address}/feed")
    graph.monitor()
    site.replies["/feed"] = 200, HTML, news_page("Sorry", "Back soon.")
    assert "instead of the feed" in graph.monitor().left_out[0].reason
    site.announce("/wheat", "/menu")
    assert titles(graph.monitor()) == ["A new canteen"]


def test_a_feed_leads_to_no_local_file(site, graph, tmp_path):
    secret = saved(tmp_path / "secret.html", news_page("Secret", "Secret"))
    site.replies["/moved"] = 302, {"Location": secret.as_uri()}, b""
    site.replies["/list"] = 200, {}, f"{site.address}/moved\n{secret}\n{secret.as_uri()}".encode()
    site.announce(secret.as_uri())
    graph.follow(f"{site.address}/feed", f"{site.address}/list")
    news = graph.monitor()
    assert (news.articles, len(news.left_out)) == ([], 4)
    assert all("not an http" in record.reason for record in news.left_out)


def test_a_public_host_leads_to_no_private_one(site, public, graph):
    site.replies["/moved"] = 302, {"Location": f"{site.address}/wheat"}, b""
    inside = site.address.replace("127.0.0.1", "intranet.example")
    site.announce(f"{site.address}/quota", f"{inside}/quota", "/moved", "/menu")
    graph.follow(f"{public}/feed")
    news = graph.monitor()
    assert [article.id for article in news.articles] == [f"{public}/menu"]
    assert ["private address" in record.reason for record in news.left_out] == [True] * 3
    assert site.requests == ["/robots.txt", "/feed", "/moved", "/menu"]
    with pytest.raises(InputError, match="private address"):
        read(f"{public}/moved")


@pytest.mark.parametrize(
    "address",
    [
        *(
            "127.0.0.1",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "0.0.0.0",
        ),
        *(
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
            "224.0.0.1",
        ),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not addresses.is_public(address)


def test_addresses_that_are_public():
    assert all(map(addresses.is_public, ["147.67.34.30", "2a01:7080::1", "64:ff9b::9343:221e"]))


def test_a_page_cannot_pass_itself_off_as_a_held_act(site, graph):
    graph.add(Document("32020R0012", "The real text.", "en"))
    site.replies["/fake"] = 200, HTML, journal_html("Another text.")
    graph.follow(f"{site.address}/fake")
    assert graph.monitor().documents == {"added": 1}


def test_a_reply_over_the_limit_is_refused(site):
    site.replies["/huge"] = 200, {"Content-Length": 10**9}, b""
    with pytest.raises(InputError, match="limit of 100 MB"):
        read(f"{site.address}/huge")


def test_a_feeds_key_stays_out_of_the_graph(site, graph, tmp_path):
    site.announce("/quota")
    graph.follow(f"{site.address}/feed?key=hush".replace("//", "//me:hush@"))
    assert titles(graph.monitor()) == ["Cod quota falls"]
    graph.export(tmp_path / "all.nq")
    assert "hush" not in (tmp_path / "all.nq").read_text()


def test_an_address_as_a_source(site):
    latin = news_page("Pêche", "Le quota baisse.").decode().encode("cp1252")
    site.replies["/latin"] = 200, {"Content-Type": "text/html; charset=ISO-8859-1"}, latin
    site.replies["/c.csv"] = 200, {}, b"id,text\na,Cod\n"
    page, row = read(f"{site.address}/latin", f"{site.address}/c.csv")
    assert (page.id, page.title, row.id) == (f"{site.address}/latin", "Pêche", "a")


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Two fishing vessels sank.", ["fishing vessel"]),
        ("He went fishing. Vessels sank.", ["fishing"]),
        ("Who knows the code?", []),
        ("The WHO warns of a quota.", ["WHO", "quota (EU)"]),
    ],
)
def test_terms_are_whole_words_in_any_inflection(text, terms):
    wanted = Terms(["fishing", "fishing vessel", "WHO", "cod", "quota (EU)"], "en")
    assert wanted.relevance(Document("x", text)).terms == terms


@pytest.mark.parametrize(
    ("address", "subject", "cause"),
    [
        ("file:///etc/passwd", {}, "not an http"),
        ("http://127.0.0.1/feed", {"about": ["whales"]}, "no concept"),
        ("http://127.0.0.1/feed", {"words": [" "]}, "needs a letter"),
    ],
)
def test_bad_input_follows_nothing(graph, address, subject, cause):
    with pytest.raises(InputError, match=cause):
        graph.follow(address, **subject)
    assert graph.feeds() == []


@pytest.mark.slow
def test_the_commands_need_no_thesaurus_for_words(site, tmp_path):
    site.announce("/quota", "/wheat", "/gone")
    assert "cod" in cli("follow", f"{site.address}/feed", "--word", "cod", cwd=tmp_path).stdout
    first = cli("monitor", "--format", "jsonl", cwd=tmp_path)
    assert (first.returncode, json.loads(first.stdout)["title"]) == (3, "Cod quota falls")
    quiet = cli("monitor", cwd=tmp_path)
    assert (quiet.returncode, quiet.stdout) == (0, "")
    assert cli("unfollow", f"{site.address}/feed", cwd=tmp_path).returncode == 0
    assert len(KnowledgeGraph(tmp_path / "kg").query("news")) == 1


def test_a_field_by_its_name_and_a_least_score(site, graph):
    site.announce("/quota", "/menu")
    graph.follow(f"{site.address}/feed", about=["Produce"], min_score=0.8)
    assert titles(graph.monitor()) == ["Cod quota falls"]
