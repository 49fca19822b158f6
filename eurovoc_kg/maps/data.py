"""What the maps show, as plain data that `dataclasses.asdict` turns into JSON."""

from dataclasses import dataclass
from typing import NamedTuple


class Point(NamedTuple):
    id: str
    language: str
    title: str
    x: float
    y: float
    """`x` and `y` are from 0 to 1."""
    cluster: int


@dataclass(frozen=True)
class Cluster:
    number: int
    """From 1, the largest first."""
    descriptors: dict[str, str]
    """IRI to label, the most typical first."""
    size: int
    x: float
    y: float
    """`x` and `y` are where its name is drawn."""

    @property
    def name(self) -> str:
        return ", ".join(self.descriptors.values())


@dataclass(frozen=True)
class DocumentMap:
    points: list[Point]
    clusters: list[Cluster]


@dataclass(frozen=True)
class MappedPlace:
    uri: str
    label: str
    country: str
    """ISO 3166-1 alpha-2."""
    is_country: bool
    latitude: float
    longitude: float
    documents: int
    mentions: int
    """A country's figures include its cities and its demonyms."""
    examples: list[tuple[str, str, str]]
    """Id, language and title of the documents that mention it most."""


@dataclass(frozen=True)
class PlaceMap:
    places: list[MappedPlace]
    """Those in the most documents first."""
    documents: int
    mentioned_in: dict[str, list[tuple[str, str, str]]]
    """By a place's `uri`: id, language and title of all its documents, as ordered in `examples`."""
