"""The commands that `waits.py` times, in order, each with the Python call that does the same.

A name in braces, or in a call, is one of the values of `waits_inputs.py`. In a call, `g` is the
workspace's `KnowledgeGraph`.
"""

from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    ASKS = "It only reads. Its call follows one with other arguments, on the same object."
    WRITES = "Its call is made on a copy of the workspace, as the command found it."
    SLOW = "The same, but by default the call is made on the smaller input only."
    FIXED = "The same, but its input has only one size."


class Row(NamedTuple):
    name: str
    kind: Kind
    command: str
    call: str
    grows: str = "acts"
    """What there is more of in the larger run. See `Inputs.counts`."""
    workspace: str = "kg"
    after: str = ""
    """The row that it needs, besides those that make `kg`."""


ASKS, WRITES, SLOW, FIXED = Kind
_TENTH = {"grows": "tenth", "workspace": "built", "after": "build"}
# The model stays that of the smaller run, so that only the texts grow.
_TEXTS = {"grows": "texts", "workspace": "../small/kg"}
_LOCAL = {"grows": "tenth", "workspace": "local"}

# fmt: off
MAKING = [
    Row("load", SLOW, "load {eurovoc}", "g.load(eurovoc)", "nothing"),
    Row("add", SLOW, "add {acts}", "g.add(acts)"),
    Row("train", SLOW, "train", "g.train()"),
    Row("index", SLOW, "index", "g.index()"),
    Row("relate", SLOW, "relate", "g.relate()"),
    Row("audit", SLOW, "audit", "g.audit()"),
    Row("search, the first", SLOW, "search quota", "g.search('quota')"),
    Row("map", SLOW, "map", "g.write_map(g.document_map(), 'map.html')"),
]
"""These make the workspace `kg`."""

BEFORE_SERVING = [
    Row("status", ASKS, "status", "g.status()"),
    Row("suggest, one text", ASKS, "suggest {text}", "g.suggest(text)"),
    Row("suggest, explained", ASKS, "suggest {text} --explain", "g.suggest(text, explain=True)"),
    Row("suggest, many", SLOW, "suggest {texts} --format jsonl",
        "sum(1 for _ in g.suggest_each(Corpus([texts])))", **_TEXTS),
    Row("suggest, a sheet", SLOW, "suggest {few} --output sheet.xlsx",
        "g.write_sheet('sheet.xlsx', g.suggest(few), few)", "few"),
    Row("evaluate", SLOW, "evaluate {texts}", "g.evaluate(texts)", **_TEXTS),
    Row("search", ASKS, "search {concept}", "g.search(concept)"),
    Row("search, with facets", ASKS, "search --concept {concept} --since 2000 --facets",
        "g.search(concepts=[concept], since=2000, facets=True)"),
    Row("concepts", ASKS, "concepts {concept}", "g.concepts(concept)", "nothing"),
    Row("similar", ASKS, "similar {id}", "g.similar(id)"),
    Row("similar, a new text", ASKS, "similar {text}", "g.similar(text)"),
    Row("compare", ASKS, "compare {id} {text}", "g.compare(id, text)"),
    Row("profile, one text", ASKS, "profile {text}", "g.profile(text)"),
    Row("profile, many", SLOW, "profile {few} --format jsonl",
        "sum(1 for _ in g.profile_each(Corpus([few])))", "few", "../small/kg"),
    Row("summarise", ASKS, "summarise {id} --concept {concept}", "g.summary(id, concept)"),
    Row("query", ASKS, "query documents-about --param concept={concept}",
        "g.query('documents-about', concept=concept)"),
    Row("query, over all acts", ASKS, "query descriptor-usage --timeout 600",
        "g.query_within(600, 'descriptor-usage')"),
    Row("query, every named one", ASKS, "", "every_query(g, concept, id)"),
    Row("document", ASKS, "", "g.holds(id), g.document(id), g.one_document(id)"),
    Row("indexer", ASKS, "", "g.exists, g.thesaurus, g.label_language('fr'), g.indexer()"),
    Row("map-places", SLOW, "map-places", "g.write_map(g.place_map(), 'places.html')"),
    Row("report", SLOW, "report", "g.report()"),
    Row("export", SLOW, "export all.nq.gz", "g.export('all.nq.gz')"),
    Row("export, strong scores", SLOW, "export strong.ttl --layer suggestions --min-score 0.5",
        "g.export('strong.ttl', layers=['suggestions'], min_score=0.5)"),
    Row("export-model", SLOW, "export-model model.zip", "g.export_model('model.zip')"),
    Row("catalogue", SLOW, "catalogue subjects.csv", "g.catalogue('subjects.csv')"),
    Row("add, a sheet", WRITES, "add {sheet}", "g.add(sheet)", after="catalogue"),
    Row("confirm", WRITES, "confirm {own} {concept}", "g.confirm(own, [concept])"),
    Row("confirmations", ASKS, "", "g.confirmations()"),
    Row("unconfirm", WRITES, "unconfirm {own}", "g.unconfirm(own)", after="confirm"),
    Row("judge", WRITES, "", "g.judge(id, {concept: 'good'})"),
    Row("reviews", ASKS, "reviews",
        "g.review(id), g.reviews(), g.review_scores(), g.review_graph()"),
    Row("propose", WRITES, "propose new-concept 'sea cage' aquaculture",
        "g.propose('new-concept', 'sea cage', 'aquaculture')"),
    Row("edit", WRITES, "edit {code} --label 'net pen'", "g.edit(code, labels=['net pen'])",
        after="propose"),
    Row("reject", WRITES, "reject {code}", "g.reject(code)", after="propose"),
    Row("withdraw", WRITES, "withdraw {code}", "g.withdraw(code)", after="reject"),
    Row("accept", WRITES, "accept {code}", "g.accept(code)", after="propose"),
    Row("change-set", WRITES, "change-set changes", "g.change_set('changes')", after="accept"),
    Row("export, revised", FIXED, "export revised.ttl --revised", "g.export_revised('revised.ttl')",
        "nothing", after="accept"),
    Row("link", SLOW, "link {vocabulary}", "g.link(vocabulary)", "concepts"),
    Row("mappings", ASKS, "mappings", "g.mappings()", "concepts", after="link"),
    Row("queued-links", ASKS, "queued-links", "g.queued_links()", "concepts", after="link"),
    Row("reject-link", WRITES, "reject-link aquaculture {other}",
        "g.reject_link('aquaculture', other)"),
    Row("withdraw-link", WRITES, "withdraw-link aquaculture {other}",
        "g.withdraw_link('aquaculture', other)", after="reject-link"),
    Row("accept-link", WRITES, "accept-link aquaculture {other}",
        "g.accept_link('aquaculture', other)"),
    Row("load-goods", WRITES, "load-goods {goods} --language en",
        "g.load_goods(goods, language='en')", "goods"),
    Row("store-profiles", SLOW, "store-profiles {ids}", "g.store_profiles(*ids)", "few"),
    Row("check, the thesaurus", FIXED, "check --thesaurus-only", "g.check()", "nothing"),
]

AFTER_SERVING = [
    Row("add, a few more", WRITES, "add {few}", "g.add(few)", "few"),
    Row("index, a few more", SLOW, "index", "g.index()", "few", after="add, a few more"),
    Row("relate, a few more", SLOW, "relate", "g.relate()", "few", after="add, a few more"),
    Row("follow", WRITES, "follow {feed} --word Commission",
        "g.follow(feed, words=['Commission'])"),
    Row("follow, the list", ASKS, "follow", "g.feeds()", after="follow"),
    Row("monitor", SLOW, "monitor --limit 100000", "g.monitor(limit=100_000)", "pages",
        after="follow"),
    Row("unfollow", WRITES, "unfollow {feed}", "g.unfollow(feed)", after="follow"),
    Row("harvest", SLOW, "harvest {celex}", "g.harvest(*celex)", "pages"),
    # Those that repeat the work of other rows, or load the whole store again, get a tenth.
    Row("build", SLOW, "build {eurovoc} {tenth}", "g.build(eurovoc, tenth)", "tenth", "built"),
    Row("build, nothing new", WRITES, "build {eurovoc} {tenth}", "g.build(eurovoc, tenth)",
        **_TENTH),
    Row("catalogue, a workbook", SLOW, "catalogue all.xlsx", "g.catalogue('all.xlsx')", **_TENTH),
    Row("catalogue, MARC", SLOW, "catalogue all.mrc", "g.catalogue('all.mrc')", **_TENTH),
    Row("export, to a store", SLOW, "export {store} --layer subjects --graph default",
        "g.push(store, layers=['subjects'], graph='default')", **_TENTH),
    Row("check", SLOW, "check", "g.check(), g.validate()", **_TENTH),
    Row("experiment", SLOW, "experiment", "g.experiment()", **_TENTH),
    Row("synonym", SLOW, "synonym aquaculture 'sea cage'", "g.synonym('aquaculture', 'sea cage')",
        **_TENTH),
    Row("ban", SLOW, "ban 'export refund'", "g.ban('export refund')", **_TENTH),
    Row("attach", SLOW, "attach {vocabulary}", "g.attach(vocabulary)", **_TENTH),
    Row("detach", SLOW, "detach gemet", "g.detach('gemet')", "tenth", "built", "attach"),
    Row("link, a few concepts", SLOW, "link {few_concepts}", "g.link(few_concepts)", **_TENTH),
    Row("unlink", SLOW, "unlink few", "g.unlink('few')", "tenth", "built", "link, a few concepts"),
    Row("remove", SLOW, "remove {own}", "g.remove(own)", **_TENTH),
    Row("diff", FIXED, "diff {eurovoc} {later}", "g.diff(eurovoc, later)", "nothing"),
    Row("load, a later release", SLOW, "load {later}", "g.load(later)", **_TENTH),
    Row("setup", SLOW, "setup {eurovoc} {tenth} --encoder none --output standard.zip",
        "setup(eurovoc, tenth, encoder='none', output='standard.zip')", "tenth", ""),
    Row("load, a model", SLOW, "load {model}", "g.load(model)", **_LOCAL, after="setup"),
    Row("add, over a model", SLOW, "add {few}", "g.add(few)", "few", "local", "load, a model"),
    Row("train, a local layer", SLOW, "train", "g.train()", "few", "local", "add, over a model"),
    Row("fetch-encoder, a tiny one", FIXED, "fetch-encoder {encoder}", "", "nothing", ""),
    Row("demo", FIXED, "demo", "", "nothing", "demo"),
]
# fmt: on
ROWS = [*MAKING, *BEFORE_SERVING, *AFTER_SERVING]
