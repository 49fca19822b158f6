"""What it costs to add EURLEX57K train to a workspace that holds EuroVoc.

Run: python benchmarks/adding.py
"""

import sys
import tempfile

from measure import DATA, measure


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command, workspace = [sys.executable, "-m", "eurovoc_kg"], ["-w", f"{folder}/kg"]
        measure([*command, "load", DATA / "eurovoc" / "eurovoc-4.5-skos.zip", *workspace])
        print("add:", measure([*command, "add", DATA / "eurlex57k" / "train.jsonl.gz", *workspace]))


if __name__ == "__main__":
    main()
