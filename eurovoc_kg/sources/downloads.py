"""Public data sets by name, downloaded once into the user's cache."""

import gzip
import hashlib
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

from eurovoc_kg.base.cache import cache_folder

_DISTRIBUTIONS = "publications.europa.eu/resource/distribution"
_PORTAL = "https://op.europa.eu/o/opportal-service/euvoc-download-handler"


@dataclass(frozen=True)
class Download:
    file_name: str
    url: str
    sha256: str | None = None
    fallbacks: tuple[str, ...] = ()
    size: int | None = None
    """In bytes, to announce it; None if it is unknown."""
    is_mirrored: bool = True
    """False if a service lists it, since a mirror has only the files with fixed names."""

    @classmethod
    def of_vocabulary(
        cls, file_name: str, path: str, sha256: str | None = None, size: int | None = None
    ) -> Self:
        """A distribution of the Publications Office, with its portal as the fallback."""
        asked = {"cellarURI": f"http://{_DISTRIBUTIONS}/{path}", "fileName": path.split("/")[-1]}
        portal = f"{_PORTAL}?{urlencode(asked)}"
        return cls(file_name, f"https://{_DISTRIBUTIONS}/{path}", sha256, (portal,), size)

    @property
    def addresses(self) -> list[str]:
        """Only the user's mirror, if there is one."""
        mirror = self.is_mirrored and os.environ.get("EUROVOC_KG_MIRROR")
        return [f"{mirror.rstrip('/')}/{self.file_name}"] if mirror else [self.url, *self.fallbacks]

    def problem(self, file: Path) -> str | None:
        """What is wrong with a downloaded file, if anything."""
        if self.sha256:
            with file.open("rb") as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != self.sha256:
                    return "its checksum is not the published one"
        elif self.file_name.endswith((".zip", ".tgz", ".tar.gz")):
            kind = "zip" if self.file_name.endswith(".zip") else "tar"
            if not _is_whole_archive(file, kind):
                return f"what arrived is not a {kind} file, or a damaged one"
        return None


EUROVOC_DATE = "2026-07-08"
EUROVOC = Download.of_vocabulary(
    "eurovoc-4.24-skos-core.zip",
    "eurovoc/20260708-0/zip/skos_core/eurovoc_in_skos_core_concepts.zip",
    "91bdb24e833ba431707f3980a19f475434ea8dcddb2b4d5e32e79e9fc1a0ca2f",
    8_567_290,
)
EURLEX57K = Download(
    "eurlex57k.zip", "https://archive.org/download/EURLEX57K/dataset.zip", size=50_289_403
)
MULTIEURLEX = Download(
    "multi_eurlex.tar.gz",
    "https://zenodo.org/record/5363165/files/multi_eurlex.tar.gz",
    size=2_770_050_147,
)
ALIGNMENTS = {
    "eurovoc-countries": ("country", "20230915-0", "align_EuroVoc_Country.rdf"),
    "eurovoc-wikidata": ("wikidata", "20260708-0", "align_EuroVoc_WikiData.rdf"),
}


def alignment(name: str) -> Download:
    """One of EuroVoc's official `ALIGNMENTS`."""
    other, version, file_name = ALIGNMENTS[name]
    path = f"eurovoc_alignment_{other}/{version}/rdf/skos_core_alignment/{file_name}"
    return Download.of_vocabulary(file_name, path)


def jrc_acquis(language: str) -> Download:
    name = f"jrc-{language}.tgz"
    return Download(name, f"https://wt-public.emm4u.eu/Acquis/JRC-Acquis.3.0/corpus/{name}")


def standard_model_file() -> Path:
    """Where `setup` puts the standard model. The file may not exist."""
    return cache_folder() / "standard-model.zip"


def bytes_to_fetch(wanted: Iterable[Download]) -> int | None:
    """The size of those that are not in the cache; None if that of one is unknown."""
    sizes = [x.size for x in wanted if not (cache_folder() / x.file_name).exists()]
    return None if None in sizes else sum(filter(None, sizes))


def fetch(wanted: Download, folder: Path | None = None) -> Path:
    """The whole, checked file in `folder` or the cache. It is downloaded if it is not there."""
    target = (folder or cache_folder()) / wanted.file_name
    if not target.exists():
        from eurovoc_kg.net.download import download

        target.parent.mkdir(parents=True, exist_ok=True)
        download(wanted.addresses, target, wanted.problem)
    return target


def _is_whole_archive(file: Path, kind: str) -> bool:
    try:
        if kind == "zip":
            with zipfile.ZipFile(file) as archive:
                return archive.testzip() is None
        with file.open("rb") as content:
            # If the server sent the compression as a Content-Encoding, it is already undone.
            if content.read(2) == b"\x1f\x8b":
                with gzip.open(file) as unpacked:
                    unpacked.seek(0, os.SEEK_END)  # This checks the CRC.
        return tarfile.is_tarfile(file)
    except (zipfile.BadZipFile, EOFError, OSError, zlib.error):
        return False
