"""The cost of building and of adding: `python benchmarks/build.py WORKSPACE dev|train`.

After the build, which is repeated once, it adds 100 new acts, indexes them and relates them.
"""

import gzip
import shutil
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import DATA, EUROVOC, command, measure


def main(workspace: Path, split: str) -> None:
    build = command("build", EUROVOC, DATA / "eurlex57k" / f"{split}.jsonl.gz", "-w", workspace)
    print("build:", measure(build), flush=True)
    print("the same again:", measure(build), flush=True)
    other = DATA / "eurlex57k" / f"{'dev' if split == 'train' else 'train'}.jsonl.gz"
    with TemporaryDirectory(dir=workspace.parent) as folder, gzip.open(other) as acts:
        copy, new = shutil.copytree(workspace, Path(folder) / "kg"), Path(folder) / "new.jsonl"
        new.write_bytes(b"".join(islice(acts, 100)))
        for step in (["add", new], ["index"], ["relate"]):
            print(f"100 more, {step[0]}:", measure(command(*step, "-w", copy)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
