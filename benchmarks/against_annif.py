"""Our waits beside Annif's, in one run: `python benchmarks/against_annif.py DIR [ROW...]`.

Annif is at its best: Parabel to train, and Bonsai by `eval --jobs 2` to answer. All three learn
from the English documents of `recent.py`, under the same thesaurus. Acts that are among those are
left out of the test. Annif's vocabulary and our thesaurus are loaded beforehand.

The rows are train, acts and one, and with --model also titles and questions.
"""

import json
import shutil
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median

import tables
from annif_project import JOBS, PARABEL, K, Project, read_corpus, score, write_corpus
from corpora import average_acts, write_documents
from measure import DATA, Cost, command, quietly
from recent_sets import THESAURUS, TRAINING

ROWS = ("train", "acts", "one", "titles", "questions")
COLD_STARTS = 5
OTHER_TEXTS = {"titles": "act-titles.jsonl.gz", "questions": "belgian-questions.jsonl.gz"}


def prepare(given: Namespace) -> None:
    """Write the same documents in Annif's format and in ours, unless they are there."""
    from annif_recent import thesaurus_in, trained_bonsai, write

    from eurovoc_kg import Corpus

    folder, recipe = given.folder, repr([given.annif, given.acts, given.limit])
    trained_bonsai(given.annif)
    for name, file in OTHER_TEXTS.items():
        write_documents(
            folder / f"{name}.jsonl", islice(Corpus([given.recent / file]), given.limit)
        )
    if (note := folder / "prepared.txt").exists() and note.read_text() == recipe:
        return
    shutil.rmtree(folder / "trained", ignore_errors=True)
    (folder / "bonsai.json").unlink(missing_ok=True)
    seen = {id for id, *_ in read_corpus(given.annif / "train.csv")}
    write_corpus(folder / "train.csv", islice(read_corpus(given.annif / "train.csv"), given.limit))
    learnt = (x for x in Corpus(TRAINING) if x.language == "en" and x.id in seen)
    write_documents(folder / "train.jsonl", islice(learnt, given.limit))
    acts = list(islice((x for x in Corpus([given.acts]) if x.id not in seen), given.limit))
    gold = write(folder / "acts.csv", acts, thesaurus_in(folder))
    write_documents(folder / "acts.jsonl", (x for x in acts if x.id in gold))
    (folder / "gold.json").write_text(json.dumps({id: list(x) for id, x in gold.items()}))
    for number, act in enumerate(average_acts(acts, COLD_STARTS + 1)):
        (folder / f"{number}.txt").write_text(act.full_text, encoding="utf-8")
    note.write_text(recipe)


class Comparison:
    def __init__(self, given: Namespace) -> None:
        self.folder, self.model = given.folder, given.model
        self.bonsai = Project(given.annif, given.annif)
        self.gold = {id: set(x) for id, x in self._json("gold.json").items()}
        # Each of our models, with the options that choose it.
        self.models = {"no encoder": ("-w", "trained")}
        self.models |= {"standard model": ("--model", self.model)} if self.model else {}

    def ours(self, *arguments: str | Path) -> Cost:
        return quietly(command(*arguments), self.folder)

    def train_ours(self) -> list[Cost]:
        shutil.rmtree(workspace := self.folder / "training", ignore_errors=True)
        self.ours("load", THESAURUS, "-w", workspace)
        costs = [self.ours(*x, "-w", workspace) for x in (["add", "train.jsonl"], ["train"])]
        shutil.rmtree(self.folder / "trained", ignore_errors=True)
        workspace.rename(self.folder / "trained")
        return costs

    def train(self) -> None:
        add, train = self.train_ours()
        wall, cpu = add.wall_seconds + train.wall_seconds, add.cpu_seconds + train.cpu_seconds
        tables.row("`add`; `train`", "", f"{add}; {train}")
        parabel = Project(self.folder / "parabel", self.bonsai.installation)
        shutil.rmtree(parabel.folder, ignore_errors=True)
        parabel.configure(PARABEL)
        shutil.copytree(self.bonsai.folder / "data/vocabs", parabel.folder / "data/vocabs")
        theirs = parabel.train(self.folder / "train.csv")
        shutil.rmtree(parabel.folder / "data")
        ours = Cost(wall, cpu, max(add.peak_mb, train.peak_mb))
        compare(f"`add` and `train`, {self._count('train'):,} documents", theirs, ours)

    def acts(self) -> None:
        options = "--limit", str(K), "--jobs", str(JOBS), "--metric", f"NDCG@{K}"
        theirs = self.bonsai.run(self.folder, "eval", "omikuji", "acts.csv", *options)
        scores = {}
        for name, model in self.models.items():
            with tables.going_on(f"acts, {name}"):
                compare(f"{len(self.gold):,} acts, {name}", theirs, self._all("acts", *model))
                lines = map(json.loads, (self.folder / "stdout.log").read_bytes().splitlines())
                found = {x["id"]: [y["uri"] for y in x["suggestions"]] for x in lines}
                scores[name] = score(found, self.gold)
        theirs = score(self._bonsai_suggestions(), self.gold)
        for name, ours in scores.items():
            tables.row(f"RP@{K} on those, {name}", f"{theirs:.1f}", f"{ours:.1f}", "")

    def one(self) -> None:
        """The programs take turns. The first text only brings their files into memory."""
        theirs, ours = [], {name: [] for name in self.models}
        for text in (f"{number}.txt" for number in range(COLD_STARTS + 1)):
            theirs.append(self.bonsai.run(self.folder, "suggest", "omikuji", text, f"-l{K}"))
            for name, model in self.models.items():
                ours[name].append(self.ours("suggest", text, "--limit", str(K), *model))
        for name, costs in ours.items():
            title = f"One text from a cold start, median of {COLD_STARTS}, {name}"
            compare(title, middle(theirs[1:]), middle(costs[1:]))

    def titles(self) -> None:
        self._rate("titles", "bare titles")

    def questions(self) -> None:
        self._rate("questions", "Belgian questions")

    def _rate(self, name: str, title: str) -> None:
        if self.model:
            cost, count = self._all(name, "--model", self.model), self._count(name)
            rate = f"{count / cost.wall_seconds:,.0f} a second"
            tables.row(f"{count:,} {title}, standard model", "", cost, rate)

    def _all(self, name: str, *model: str | Path) -> Cost:
        return self.ours("suggest", f"{name}.jsonl", "--limit", str(K), "--format", "jsonl", *model)

    def _bonsai_suggestions(self) -> dict[str, list[str]]:
        """`eval` does not write them. They are always the same, so they are made once, untimed."""

        def of_share(number: int) -> dict[str, list[str]]:
            (corpus := self.folder / f"share-{number}" / "acts.csv").parent.mkdir(exist_ok=True)
            write_corpus(corpus, islice(read_corpus(self.folder / "acts.csv"), number, None, JOBS))
            return self.bonsai.suggestions(corpus)

        if not (file := self.folder / "bonsai.json").exists():
            with ThreadPoolExecutor(JOBS) as pool:
                shares = pool.map(of_share, range(JOBS))
                file.write_text(json.dumps({id: x for own in shares for id, x in own.items()}))
        return self._json(file.name)

    def _json(self, name: str) -> dict[str, list[str]]:
        return json.loads((self.folder / name).read_bytes())

    def _count(self, name: str) -> int:
        with (self.folder / f"{name}.jsonl").open("rb") as lines:
            return sum(1 for _ in lines)


def middle(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*(vars(x).values() for x in costs), strict=True)))


def compare(name: str, theirs: Cost, ours: Cost) -> None:
    tables.row(name, theirs, ours, f"{theirs.wall_seconds / ours.wall_seconds:.1f}×")


def main(given: Namespace) -> int:
    given.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1) as pool:  # This process's memory would count towards each peak.
        pool.submit(prepare, given).result()
    comparison, rows = Comparison(given), [x for x in ROWS if x in (given.rows or ROWS)]
    if "train" in rows:  # Annif was compiled when it was installed, and we are at the first use.
        comparison.ours("demo", "-w", "demo")
        shutil.rmtree(given.folder / "demo")
    elif {"acts", "one"} & set(rows) and not (given.folder / "trained").exists():
        comparison.train_ours()
    tables.header("", "Annif", "eurovoc-kg", "Times as fast")
    for name in rows:
        with tables.going_on(name):
            getattr(comparison, name)()
    return tables.exit_status()


def arguments() -> Namespace:
    def path(written: str) -> Path:
        return Path(written).resolve()

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=path, metavar="DIR")
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--annif", type=path, help="annif_recent.py's folder [default: DIR/annif]")
    parser.add_argument("--acts", type=path, default=DATA / "eurlex57k" / "dev.jsonl.gz")
    parser.add_argument("--model", type=path, help="the standard model, as recent.py makes it")
    parser.add_argument(
        "--recent",
        type=path,
        default=DATA / "recent",
        help="the folder with the titles and questions; the model has seen the default's titles",
    )
    parser.add_argument("--limit", type=int, help="documents of each set, for a trial")
    given = parser.parse_intermixed_args()
    if set(given.rows) - set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")
    given.annif = given.annif or given.folder / "annif"
    return given


if __name__ == "__main__":
    sys.exit(main(arguments()))
