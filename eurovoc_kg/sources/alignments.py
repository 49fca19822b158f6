"""EuroVoc's official alignments, by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eurovoc_kg.errors import EurovocKgError
from eurovoc_kg.sources.downloads import Download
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
    download = Download(OFFICIAL[name][-1], _ADDRESS.format(*OFFICIAL[name]))
    with Web() as web, TemporaryDirectory() as folder:
        try:
            reply = patiently(lambda: web.get(download.address).checked())
        except EurovocKgError as error:
            raise download.failure(str(error)) from error
        file = Path(folder, download.file_name)
        file.write_bytes(reply.content)
        yield file
