"""Annif's Omikuji backend in a folder of its own, and the score of its suggestions.

Annif is installed into a virtual environment in that folder. Its tokenizer data comes from
conda-forge, which takes micromamba and several GB of disk, unless it is already in
nltk_data/tokenizers/punkt_tab/english.
"""

import csv
import json
import os
import subprocess
import venv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from measure import Cost, quietly

K = 5
JOBS = 2
PARABEL = """\
[omikuji]
name=Omikuji
language=en
backend=omikuji
analyzer=snowball(english)
vocab=eurovoc
min_df=2
"""
BONSAI = PARABEL + "cluster_balanced=False\ncluster_k=100\nmax_depth=3\n"
CONVERT_PUNKT = """\
import pickle, sys
from nltk.tokenize.punkt import save_punkt_params
with open(sys.argv[1], "rb") as file:
    save_punkt_params(pickle.load(file)._params, sys.argv[2])
"""


Gold = dict[str, set[str]]
"""Documents' ids with the IRIs of their descriptors."""


@dataclass(frozen=True)
class Project:
    """A project named omikuji, with its data in `folder`. Annif itself is in `installation`."""

    folder: Path
    installation: Path

    @property
    def is_trained(self) -> bool:
        return any(self.folder.glob("data/projects/omikuji/omikuji-model/*"))

    def configure(self, settings: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "projects.cfg").write_text(settings, encoding="utf-8")

    def run(self, cwd: Path, *arguments: str | Path) -> Cost:
        """Its output, which is huge, goes to files in `cwd`."""
        env = os.environ | {
            "NLTK_DATA": str(self.installation / "nltk_data"),
            "ANNIF_DATADIR": str(self.folder / "data"),
            "ANNIF_PROJECTS": str(self.folder / "projects.cfg"),
        }
        return quietly([self.installation / "venv/bin/annif", *arguments], cwd, env=env)

    def train(self, corpus: Path) -> Cost:
        return self.run(self.folder, "train", "omikuji", corpus, "--jobs", str(JOBS))

    def suggestions(self, corpus: Path) -> dict[str, list[str]]:
        """The best `K` for each document. The files go beside `corpus`."""
        output = corpus.with_suffix(".suggested")
        options = f"-l{K}", "--no-include-doc", "-f", "-O", output
        self.run(corpus.parent, "index", "omikuji", corpus, *options)
        return {
            row["document_id"]: [
                x["uri"] for x in sorted(row["results"], key=lambda x: -x["score"])
            ]
            for row in map(json.loads, output.read_bytes().splitlines())
        }


def install(folder: Path) -> None:
    """Install the newest Annif and NLTK's English punkt data, unless they are there."""
    python = folder / "venv/bin/python"
    if not (folder / "venv/bin/annif").exists():
        venv.create(folder / "venv", with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "annif[omikuji]"], check=True)
    punkt = folder / "nltk_data/tokenizers/punkt_tab/english"
    if not (punkt / "ortho_context.tab").exists():
        # conda-forge has only the older, pickled form of the data.
        prefix = folder / "conda"
        create = ["micromamba", "create", "-qy", "--no-deps", "--override-channels"]
        subprocess.run([*create, "-c", "conda-forge", "-p", prefix, "nltk_data"], check=True)
        pickled = next(prefix.rglob("punkt/PY3/english.pickle"))
        punkt.parent.mkdir(parents=True, exist_ok=True)
        env = os.environ | {"NLTK_DATA": str(folder / "nltk_data")}
        subprocess.run([python, "-c", CONVERT_PUNKT, pickled, punkt], env=env, check=True)


def write_corpus(file: Path, rows: Iterable[tuple[str, str, Iterable[str]]]) -> None:
    """Ids, texts and IRIs as CSV, since Annif would check each JSON line against a schema."""
    with file.open("w", encoding="utf-8", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(["document_id", "text", "subject_uris"])
        writer.writerows((id, text, " ".join(iris)) for id, text, iris in rows)


def read_corpus(file: Path) -> Iterable[tuple[str, str, list[str]]]:
    csv.field_size_limit(1 << 30)
    with file.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            yield row["document_id"], row["text"], row["subject_uris"].split()


def score(suggested: dict[str, list[str]], gold: Gold) -> float:
    """The mean RP@K, in per cent. Descriptors that the vocabulary lacks count as misses."""
    return 100 * fmean(len(x & {*suggested[id][:K]}) / min(K, len(x)) for id, x in gold.items())
