"""Every step at one size: `python benchmarks/scale.py DIR 5000|50000|500000 [STEP...]`.

Up to 51,000 the documents are real acts, drawn from `train` and `dev`. Beyond that they are
synthetic. Each step is a command of its own, so it includes the start and loading the store.
"""

import gzip
import json
import random
import subprocess
import sys
from multiprocessing import Process
from pathlib import Path

from measure import DATA, EUROVOC, command, measure


def write_corpus(file: Path, size: int) -> None:
    from synthetic import synthetic_acts

    from eurovoc_kg import Corpus

    real = list(Corpus([DATA / "eurlex57k"]))
    acts = random.Random(0).sample(real, size) if size <= len(real) else synthetic_acts(real, size)
    partial = file.with_suffix(".partial")
    with gzip.open(partial, "wt", compresslevel=1, encoding="utf-8") as lines:
        lines.writelines(json.dumps(vars(act)) + "\n" for act in acts)
    partial.replace(file)


def main(folder: Path, size: int, chosen: list[str]) -> None:
    corpus, workspace = folder / f"acts-{size}.jsonl.gz", folder / f"kg-{size}"
    folder.mkdir(parents=True, exist_ok=True)
    if not corpus.exists():
        # Elsewhere, so that its memory is not counted for the steps.
        writer = Process(target=write_corpus, args=(corpus, size))
        writer.start()
        writer.join()
    steps: dict[str, list[str | Path]] = {
        "load": [EUROVOC],
        "add": [corpus],
        "relate": ["--full"],
        "audit": [],
        "train": [],
        "index": [],
        "search": ["fishing quota"],
        "map": ["--output", folder / "map.html"],
        "export": [folder / "export.nq.gz"],
    }
    for step in chosen or steps:
        cost = measure(command(step, *steps[step], "-w", workspace), stdout=subprocess.DEVNULL)
        print(f"{size:,} documents, {step}: {cost}", flush=True)
    files = (file for file in workspace.rglob("*") if file.is_file())
    print(f"The workspace takes {sum(file.stat().st_size for file in files) / 2**30:.1f} GiB.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
