"""Public data sets by name, downloaded once into the user's cache."""

import hashlib
import os
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

from eurovoc_kg import progress
from eurovoc_kg.atomic import replacing
from eurovoc_kg.errors import EurovocKgError


@dataclass(frozen=True)
class Download:
    file_name: str
    url: str
    sha256: str | None = None

    @property
    def address(self) -> str:
        """On the user's mirror, if there is one."""
        mirror = os.environ.get("EUROVOC_KG_MIRROR")
        return f"{mirror.rstrip('/')}/{self.file_name}" if mirror else self.url

    def failure(self, reason: str) -> EurovocKgError:
        return EurovocKgError(
            f"Could not download {self.address}: {reason}. Try again, or fetch the file another "
            "way and give its path instead of the name."
        )


EUROVOC = Download(
    "eurovoc-4.24-skos-core.zip",
    "https://publications.europa.eu/resource/distribution/eurovoc/20260708-0"
    "/zip/skos_core/eurovoc_in_skos_core_concepts.zip",
    "91bdb24e833ba431707f3980a19f475434ea8dcddb2b4d5e32e79e9fc1a0ca2f",
)
EURLEX57K = Download("eurlex57k.zip", "https://archive.org/download/EURLEX57K/dataset.zip")
MULTIEURLEX = Download(
    "multi_eurlex.tar.gz", "https://zenodo.org/record/5363165/files/multi_eurlex.tar.gz"
)


def jrc_acquis(language: str) -> Download:
    name = f"jrc-{language}.tgz"
    return Download(name, f"https://wt-public.emm4u.eu/Acquis/JRC-Acquis.3.0/corpus/{name}")


def cache_folder() -> Path:
    return Path(os.environ.get("EUROVOC_KG_CACHE") or user_cache_path("eurovoc-kg"))


def fetch(download: Download) -> Path:
    """The cached archive. Only a complete, checked download ever enters the cache."""
    target = cache_folder() / download.file_name
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as file:
            if problem := _transfer(download, file):
                raise download.failure(problem)
    return target


def _transfer(download: Download, file: IO[bytes]) -> str | None:
    """Copy it into `file`, and return what went wrong, if anything."""
    import httpx

    from eurovoc_kg.sources.web import AGENT

    digest, url, headers = hashlib.sha256(), download.address, {"User-Agent": AGENT}
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as reply:
            if reply.status_code != httpx.codes.OK:
                return f"the server answered {reply.status_code} {reply.reason_phrase}"
            size = int(reply.headers.get("Content-Length", 0)) or None
            with progress.task(f"Downloading {download.file_name}", size) as advance:
                for chunk in reply.iter_bytes():
                    file.write(chunk)
                    digest.update(chunk)
                    advance(len(chunk))
    except httpx.HTTPError as error:
        return str(error).rstrip(".") or type(error).__name__
    file.flush()
    if download.sha256 not in (None, digest.hexdigest()):
        return "its checksum is not the published one"
    if download.file_name.endswith(".zip"):
        return None if zipfile.is_zipfile(file.name) else "what arrived is not a zip file"
    return None if tarfile.is_tarfile(file.name) else "what arrived is not a tar file"
