"""Tables that are slow to make, kept in the user's cache so that a start need not make them."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from eurovoc_kg.base.archive import Archive, write_archive
from eurovoc_kg.base.atomic import replacing
from eurovoc_kg.base.cache import cache_folder
from eurovoc_kg.base.errors import EurovocKgError

# Enough for two thesauri in all languages.
_FILES_KEPT = 150


def kept_tables(
    name: str, key: Iterable[str], make: Callable[[], Mapping[str, Any]]
) -> Mapping[str, Any]:
    """What `make` gives: arrays, sparse matrices and JSON values, none of them from users' texts.

    `key` must name all that they depend on. A damaged or read-only cache only costs time.
    """
    digest = hashlib.sha256("\0".join(key).encode(errors="surrogatepass")).hexdigest()
    file = cache_folder() / "tables" / f"{name}-{digest[:32]}.zip"
    with suppress(LookupError):
        archive = Archive(file, LookupError()).mapped()
        return {member: archive[member] for member in archive["members"]}
    tables = make()
    with suppress(OSError, EurovocKgError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as output:
            write_archive(output, {"members": list(tables), **tables})
        _delete_oldest(file.parent)
    return tables


def _delete_oldest(folder: Path) -> None:
    for file in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime)[:-_FILES_KEPT]:
        file.unlink()
