"""EuroVoc's official alignments, by name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eurovoc_kg.errors import EurovocKgError
from eurovoc_kg.sources.patience import patiently
from eurovoc_kg.sources.web import Web

_ADDRESS = (
    "https://publications.europa.eu/resource/distribution/eurovoc_alignment_{}/{}"
    "/rdf/skos_core_alignment/{}"
)
OFFICIAL = {
    "eurovoc-countries": ("country", "20230915-0", "align_EuroVoc_Country.rdf"),
    "eurovoc-wikidata": ("wikidata", "20260708-0", "align_EuroVoc_WikiData.rdf"),
}


@contextmanager
def downloaded(name: str) -> Iterator[Path]:
    """The workspace keeps what it reads, so the file itself is not cached."""
    file_name, mirror = OFFICIAL[name][-1], os.environ.get("EUROVOC_KG_MIRROR")
    address = f"{mirror.rstrip('/')}/{file_name}" if mirror else _ADDRESS.format(*OFFICIAL[name])
    with Web() as web, TemporaryDirectory() as folder:
        try:
            reply = patiently(lambda: web.get(address).checked())
        except EurovocKgError as error:
            raise EurovocKgError(
                f"Could not download {address}: {error}. Try again, or fetch the file another "
                "way and give its path instead of the name."
            ) from error
        Path(folder, file_name).write_bytes(reply.content)
        yield Path(folder, file_name)
