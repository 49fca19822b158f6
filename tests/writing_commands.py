"""Every command that writes, on tiny inputs, in an order in which each finds what it needs."""

import csv
import json
import shlex
from contextlib import contextmanager

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from tests.encoders import write_encoder
from tests.support import column, write_jsonl, write_turtle
from tests.websites import websites

ONLY_READING = {
    *("status", "reviews", "search", "concepts", "similar", "profile", "compare"),
    *("queued-links", "query", "serve"),
}
"""The other commands. What `serve` writes goes the way of `confirm`, `accept`, `add` and so on."""

# Each story begins in an empty folder, with the workspace in ./kg. Later commands thus also put at
# risk what earlier ones decided. The words before a colon tell rows of one command apart.
OWN_MODEL = """
    build {thesaurus} {inputs}/first.jsonl
    confirm demo-001 pay "online shopping"
    catalogue subjects.csv
    a sheet: add {inputs}/edited.csv
    unconfirm demo-001
    synonym aquaculture "sea cage"
    ban "fishing vessel"
    propose new-concept "fish cage" aquaculture
    edit {code} --label "net pen" --note "The usual term."
    reject {code}
    withdraw {code}
    accept {code}
    change-set changes
    revised: export revised.ttl --revised
    link {inputs}/other.ttl --output other.tsv
    reject-link aquaculture {other}
    withdraw-link aquaculture {other}
    accept-link aquaculture {other} --relation close
    mappings --output mappings.tsv
    attach {inputs}/budget.ttl
    load-goods {inputs}/goods.csv --language en
    store-profiles demo-003
    summarise demo-003 --concept aquaculture --store
    add {inputs}/more.jsonl
    train
    index
    relate
    audit
    check --thesaurus-only
    evaluate {inputs}/unseen.jsonl
    experiment
    map
    map-places
    report
    export graph.nq.gz
    export-model model.zip
    suggest {inputs}/unseen.jsonl --output suggested.xlsx
    diff {thesaurus} revised.ttl --output changes.html
    follow {feed} --word cod
    monitor
    unfollow {feed}
    harvest {act}
    unlink other
    detach budget
    remove demo-002
    load revised.ttl
"""
VARIANTS = """\
    undone: ban "fishing vessel" --undo
    MARC: catalogue records.mrc
    a copy: catalogue copy.mrc --records records.mrc
    undone: synonym aquaculture "sea cage" --undo
"""
"""These may follow `OWN_MODEL`. Only the benchmark runs them."""
STANDARD_MODEL = """
    fetch-encoder {inputs}/encoder
    setup {thesaurus} {inputs}/first.jsonl --encoder none
    a model: load standard
    over a model: add {inputs}/more.jsonl
    a local layer: train
"""
DEMO = "demo -w kg"


def rows(story):
    """Each row's name, and its command with the blanks still in it."""
    lines = (line.strip().rpartition(": ") for line in story.strip().splitlines())
    return {", ".join(filter(None, [x.split()[0], which])): x for which, _, x in lines}


class Inputs:
    """The files and servers that the commands name."""

    def __init__(self, folder, sites):
        records = map(json.loads, SAMPLE_DOCUMENTS.read_text("utf-8").splitlines())
        english = [x for x in records if x["language"] == "en"]
        for name, start, stop in ("first", 0, 14), ("more", 12, 24), ("unseen", 24, 28):
            write_jsonl(folder / f"{name}.jsonl", english[start:stop])
        other = "https://example.org/other/7"
        write_turtle(folder / "other.ttl", f'<{other}> skos:prefLabel "aquaculture"@en .')
        write_turtle(folder / "budget.ttl", ":fund :euros 6000000 .")
        (folder / "goods.csv").write_text('code,description\n0302,"Salmon, fresh or chilled"\n')
        write_encoder(folder / "encoder")
        sites.publish(act := "32020R0012", "Cod quota falls", "Trawlers may land less cod.")
        self.folder, self.environment = folder, sites.environment
        self._blanks = {
            "inputs": folder,
            "thesaurus": SAMPLE_THESAURUS,
            "other": other,
            "act": act,
            "feed": sites.feed,
        }

    def arguments(self, command):
        return [word.format_map(self._blanks) for word in shlex.split(command)]

    def act_on(self, name, home):
        """Do what a person does between this row's command and the next. Says if there was any."""
        graph = KnowledgeGraph(home / "kg")
        if name == "build":
            graph.judge("demo-002", {"aquaculture": "unsure"})
        elif name == "propose":
            queue = graph.query("proposal-queue")
            self._blanks["code"] = column(queue, "code")[column(queue, "label").index("fish cage")]
        elif name == "catalogue":
            with (home / "subjects.csv").open(encoding="utf-8-sig", newline="") as file:
                header, *sheet = csv.reader(file)
            for row in sheet[1:4]:
                row[header.index("descriptors")] = "pollution; port"
            with (self.folder / "edited.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([header, *sheet])
        return name in ("build", "propose", "catalogue")


@contextmanager
def inputs_in(folder):
    folder.mkdir()
    with websites() as sites:
        yield Inputs(folder, sites)
