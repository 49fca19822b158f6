"""Measure Annif's Omikuji (Parabel) backend on EURLEX57K: train on train, score on dev.

Annif is installed into a virtual environment in WORKDIR. Its tokenizer data comes from
conda-forge, which takes micromamba and several GB of disk, unless it is already in
WORKDIR/nltk_data/tokenizers/punkt_tab/english.
"""

import argparse
import csv
import gzip
import json
import math
import os
import subprocess
import venv
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

from measure import DATA, Cost, measure

K = 5
JOBS = 2
PROJECT = """\
[omikuji]
name=Omikuji
language=en
backend=omikuji
analyzer=snowball(english)
vocab=eurovoc
min_df=2
"""
CONVERT_PUNKT = """\
import pickle, sys
from nltk.tokenize.punkt import save_punkt_params
with open(sys.argv[1], "rb") as file:
    save_punkt_params(pickle.load(file)._params, sys.argv[2])
"""


def environment(work: Path) -> dict[str, str]:
    return os.environ | {
        "NLTK_DATA": str(work / "nltk_data"),
        "ANNIF_DATADIR": str(work / "data"),
        "ANNIF_PROJECTS": str(work / "projects.cfg"),
    }


def install(work: Path, env: dict[str, str]) -> Path:
    """Install the newest Annif and NLTK's English punkt data; return the annif program."""
    venv.create(work / "venv", with_pip=True, symlinks=True)
    python = work / "venv/bin/python"
    subprocess.run([python, "-m", "pip", "install", "-qU", "annif[omikuji]"], check=True)
    punkt = work / "nltk_data/tokenizers/punkt_tab/english"
    if not (punkt / "ortho_context.tab").exists():
        # conda-forge has only the older, pickled form of the data.
        prefix = work / "conda"
        create = ["micromamba", "create", "-qy", "--no-deps", "--override-channels"]
        subprocess.run([*create, "-c", "conda-forge", "-p", prefix, "nltk_data"], check=True)
        pickled = next(prefix.rglob("punkt/PY3/english.pickle"))
        punkt.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([python, "-c", CONVERT_PUNKT, pickled, punkt], env=env, check=True)
    return work / "venv/bin/annif"


def documents(split: str, limit: int | None) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the CELEX number, text and descriptor IRIs of each document of a split."""
    with gzip.open(DATA / f"eurlex57k/{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        for act in map(json.loads, islice(lines, limit)):
            parts = act["title"], act["header"], act["recitals"], *act["main_body"]
            iris = [f"http://eurovoc.europa.eu/{concept}" for concept in act["concepts"]]
            yield act["celex_id"], "\n".join([*parts, act["attachments"]]), iris


def write_corpus(work: Path, split: str, limit: int | None) -> int:
    """Write a split as CSV (Annif checks each JSON line against a schema); return its size."""
    count = 0
    with (work / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["document_id", "text", "subject_uris"])
        for celex_id, text, iris in documents(split, limit):
            writer.writerow([celex_id, text, " ".join(iris)])
            count += 1
    return count


def score(suggestions: Path, gold: dict[str, set[str]]) -> tuple[float, float]:
    """Return the mean RP@K and nDCG@K. Gold labels that the vocabulary lacks count as misses."""
    with suggestions.open(encoding="utf-8") as lines:
        results = {row["document_id"]: row["results"] for row in map(json.loads, lines)}
    gains = [1 / math.log2(rank + 2) for rank in range(K)]
    rp, ndcg = [], []
    for celex_id, iris in gold.items():
        ranked = sorted(results[celex_id], key=lambda result: -result["score"])[:K]
        hits = [rank for rank, result in enumerate(ranked) if result["uri"] in iris]
        possible = min(K, len(iris))
        rp.append(len(hits) / possible)
        ndcg.append(sum(gains[rank] for rank in hits) / sum(gains[:possible]))
    return fmean(rp), fmean(ndcg)


def report(step: str, cost: Cost, count: int) -> None:
    rate = f", {count:,} documents, {count / cost.wall_seconds:.1f} a second" if count > 1 else ""
    print(f"{step}: {cost}{rate}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path, metavar="WORKDIR")
    parser.add_argument("--limit", type=int, help="documents of each split to use, for a trial")
    args = parser.parse_args()
    work: Path = args.workdir.resolve()
    work.mkdir(parents=True, exist_ok=True)
    env = environment(work)
    train_size = write_corpus(work, "train", args.limit)
    dev_size = write_corpus(work, "dev", args.limit)
    (work / "one.txt").write_text(next(documents("dev", 1))[1], encoding="utf-8")
    (work / "projects.cfg").write_text(PROJECT, encoding="utf-8")
    with zipfile.ZipFile(DATA / "eurovoc/eurovoc-4.5-skos.zip") as archive:
        archive.extract("eurovoc-4.5-skos.rdf", work)
    program = install(work, env)

    def annif(arguments: str) -> Cost:
        words = arguments.split()
        with (work / f"{words[0]}.log").open("w") as log:
            return measure([program, *words], cwd=work, env=env, stdout=log)

    version = subprocess.check_output([program, "--version"], env=env, text=True).strip()
    print(f"Annif {version}", flush=True)
    annif("load-vocab --force eurovoc eurovoc-4.5-skos.rdf")
    # `index` is the bulk command, but uses one core. Only `eval` suggests in parallel, and it
    # writes scores instead of the suggestions, so both are timed.
    for arguments, count in [
        (f"train omikuji train.csv --jobs {JOBS}", train_size),
        (f"index omikuji dev.csv --limit {K} --no-include-doc --force -O dev.jsonl", dev_size),
        (f"eval omikuji dev.csv --limit {K} --jobs {JOBS} --metric NDCG@{K}", dev_size),
        (f"suggest omikuji one.txt --limit {K}", 1),
    ]:
        report(f"annif {arguments}", annif(arguments), count)
    gold = {celex_id: set(iris) for celex_id, _, iris in documents("dev", args.limit)}
    rp, ndcg = score(work / "dev.jsonl", gold)
    print(f"dev: RP@{K} {rp:.4f}, nDCG@{K} {ndcg:.4f}")


if __name__ == "__main__":
    main()
