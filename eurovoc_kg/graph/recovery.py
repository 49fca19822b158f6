"""What to do when manifest.json is lost or out of date. Each generation holds a copy of it."""

from contextlib import suppress
from pathlib import Path

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.clearing import Released
from eurovoc_kg.graph.layout import GENERATIONS, MANIFEST, OBJECTS
from eurovoc_kg.graph.manifest import Manifest


def recovered_manifest(root: Path) -> Manifest | None:
    """The newest generation's copy; None if there is none, or no telling which is the newest."""
    copies = list(_copies(root).values())
    if len(copies) > 1:
        released = Released(root).names()
        copies = [copy for copy in copies if released.isdisjoint(copy.all_files)]
    return copies[0] if len(copies) == 1 else None


def check_accounted(root: Path, manifest: Manifest | None) -> None:
    """Refuse to write over a state that `manifest` does not know of."""
    if manifest and (root / GENERATIONS / manifest.generation / MANIFEST).exists():
        return
    stored = {entry.name for entry in (root / OBJECTS).glob("[!.]*")}
    strays = stored - (manifest or Manifest()).all_files - Released(root).names()
    newer = [str(file) for file, copy in _copies(root).items() if strays & copy.all_files]
    if manifest and newer:
        raise EurovocKgError(
            f"{root / MANIFEST} is older than the files beside it. Copy {' or '.join(newer)} "
            "over it, or restore the whole folder from one backup."
        )
    if strays and not manifest:
        source = " or ".join([*newer, "a backup"])
        raise EurovocKgError(
            f"{root / MANIFEST} is missing, and {root / OBJECTS} still holds the workspace's "
            f"files. Restore it from {source}, or name another folder with -w."
        )


def _copies(root: Path) -> dict[Path, Manifest]:
    found = {}
    for file in sorted((root / GENERATIONS).glob(f"*/{MANIFEST}")):
        with suppress(FileNotFoundError):  # A writer has just cleared it.
            found[file] = Manifest.from_bytes(file.read_bytes())
    return found
