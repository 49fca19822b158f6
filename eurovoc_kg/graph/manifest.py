"""The manifest: the one file that says what a workspace holds."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.settings import Settings

FORMAT_VERSION = 1
DEFAULT_BASE_IRI = "https://example.org/kg/"

Digests = dict[str, str]
"""Layers' names with their digests."""
ABSENT = "absent"
"""The digest of a layer that is not there."""
OUTDATED = ""
"""The digest of an input that can never be current again."""


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def common_inputs(parts: Iterable[Digests]) -> Digests:
    """The inputs of a layer with these parts. It is current only if all of them are."""
    common: Digests = {}
    for inputs in parts:
        for name, digest in inputs.items():
            common[name] = digest if common.get(name, digest) == digest else OUTDATED
    return common


@dataclass(frozen=True)
class Segment:
    """An immutable file of triples. The segments of a workspace never share a triple."""

    file: str
    triples: int


@dataclass(frozen=True)
class Recipe:
    """Everything that a layer's content depends on."""

    revision: int
    parameters: dict[str, Any] = field(default_factory=dict)
    inputs: Digests = field(default_factory=dict)


@dataclass(frozen=True)
class Layer:
    """One named graph, and the texts or models that go with it."""

    segments: list[Segment]
    files: dict[str, str]
    recipe: Recipe
    provenance: Segment
    parts: dict[str, Digests] = field(default_factory=dict)
    """The inputs of each part, if the layer is written a part at a time."""

    @property
    def digest(self) -> str:
        return digest_of([[segment.file for segment in self.segments], self.files])

    @property
    def all_segments(self) -> list[Segment]:
        return [*self.segments, self.provenance]

    @property
    def all_files(self) -> set[str]:
        return {segment.file for segment in self.all_segments} | set(self.files.values())

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            [Segment(**segment) for segment in stored["segments"]],
            stored["files"],
            Recipe(**stored["recipe"]),
            Segment(**stored["provenance"]),
            stored.get("parts", {}),
        )


@dataclass(frozen=True)
class Manifest:
    base_iri: str = DEFAULT_BASE_IRI
    generation: str = ""
    settings: Settings = field(default_factory=Settings)
    layers: dict[str, Layer] = field(default_factory=dict)
    withheld: list[str] = field(default_factory=list)
    """The layers that had learnt from removed documents, and wait to be made again."""

    @property
    def all_files(self) -> set[str]:
        return {file for layer in self.layers.values() for file in layer.all_files}

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            stored = json.loads(content)
            if stored["format"] > FORMAT_VERSION:
                raise EurovocKgError(
                    f"This workspace has format {stored['format']}, and this release reads up to "
                    f"format {FORMAT_VERSION}. Upgrade eurovoc-kg."
                )
            return cls(
                stored["base_iri"],
                stored["generation"],
                Settings().changed(stored["settings"]),
                {name: Layer.from_json(layer) for name, layer in stored["layers"].items()},
                stored.get("withheld", []),
            )
        except (ValueError, KeyError, TypeError) as error:
            raise EurovocKgError(
                "manifest.json is damaged, or is not a workspace's. Replace it with the copy under "
                "generations/ or from a backup, or choose another folder."
            ) from error
