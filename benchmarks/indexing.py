"""Accuracy and cost of the indexer: `python benchmarks/indexing.py WORKDIR`.

It trains on EURLEX57K train less the works of the parallel sets, and tests on the rest.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean

from measure import DATA, EUROVOC, command, measure

DEV = DATA / "eurlex57k" / "dev.jsonl.gz"
RECENT = DATA / "parallel" / "en-fr.jsonl.gz"
PARALLEL = DATA / "parallel" / "jrc-22.jsonl.gz"


def write_training_set(target: Path) -> None:
    """Without the 22-language works. `evaluate` itself skips the few recent acts that remain."""
    with gzip.open(PARALLEL) as file:
        tested = {json.loads(line)["id"] for line in file}
    with gzip.open(DATA / "eurlex57k" / "train.jsonl.gz") as file, target.open("wb") as output:
        output.writelines(line for line in file if json.loads(line)["celex_id"] not in tested)


def evaluated(workspace: Path, source: Path, *options: str) -> dict[tuple[str, str], float]:
    arguments = command("evaluate", source, *options, "--format", "jsonl", "-w", workspace)
    printed = subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout
    rows = [json.loads(line) for line in printed.splitlines()]
    wanted = (r for r in rows if r["rank"] in (5, None) or r["metric"] == "calibration-error")
    return {(row["subset"], row["metric"]): row["value"] for row in wanted}


def report_accuracy(workspace: Path) -> None:
    dev = evaluated(workspace, DEV)
    for metric in ("rp", "ndcg", "micro-f1", "calibration-error"):
        print(f"dev {metric}: {dev['all', metric]}")
    for name, source in (("recent acts", RECENT), ("22 languages", PARALLEL)):
        found = evaluated(workspace, source)
        scores = {
            s[9:]: v for (s, metric), v in found.items() if metric == "rp" and "language" in s
        }
        english = scores.pop("en")
        others = mean(scores.values())
        print(
            f"{name} RP@5: English {english}, others {others:.4f} ({others / english:.0%}) {scores}"
        )
        print(f"{name} micro-F1 in English: {found['language:en', 'micro-f1']}")
    for part in ("tree", "neighbours", "associates", "labels"):
        print(
            f"dev RP@5, {part} alone: {evaluated(workspace, DEV, '--indexer', part)['all', 'rp']}"
        )


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    workspace, training = folder / "kg", folder / "train.jsonl"
    write_training_set(training)
    for step in (["load", EUROVOC], ["add", training], ["train"]):
        print(step[0], measure(command(*step, "-w", workspace)), flush=True)
    for name, source in (("6,000 documents", DEV), ("one", DATA / "samples" / "plutonium.txt")):
        arguments = command("suggest", source, "--format", "jsonl", "-w", workspace)
        print(f"suggest {name}:", measure(arguments, stdout=subprocess.DEVNULL), flush=True)
    report_accuracy(workspace)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
