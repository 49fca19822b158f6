"""EuroVoc's official alignments, by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eurovoc_kg.sources.downloads import Download, fetch

_PATH = "eurovoc_alignment_{}/{}/rdf/skos_core_alignment/{}"
OFFICIAL = {
    "eurovoc-countries": ("country", "20230915-0", "align_EuroVoc_Country.rdf"),
    "eurovoc-wikidata": ("wikidata", "20260708-0", "align_EuroVoc_WikiData.rdf"),
}


@contextmanager
def downloaded(name: str) -> Iterator[Path]:
    """The workspace keeps what it reads, so the file itself is not cached."""
    wanted = Download.of_vocabulary(OFFICIAL[name][-1], _PATH.format(*OFFICIAL[name]))
    with TemporaryDirectory() as folder:
        yield fetch(wanted, Path(folder))
