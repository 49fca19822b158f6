"""The `links` layer: the vocabularies and alignments that were linked, kept as they were read."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from eurovoc_kg.base.errors import not_one_of
from eurovoc_kg.graph.manifest import Digests, Recipe, common_inputs
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.linking.mapping import Mapping
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.steps.model import encoder_parameter
from eurovoc_kg.steps.step import Step
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

LAYER = "links"
_ENDINGS = re.compile(
    r"(\.(sssom|skos|jsonld|json|trig|ttl|n[3qt]|rdf|owl|xml|[ct]sv|txt|zip|gz|bz2|xz|tar|tgz))+$"
)
LINKS = Step(LAYER, None, command="link")


@dataclass(frozen=True)
class Linked:
    published: list[Mapping] = field(default_factory=list)
    """As stated: either end may be ours."""
    vocabulary: Thesaurus | None = None
    is_to_be_aligned: bool = False
    is_narrowed: bool = False
    """Whether the source has more mappings than were read, which another thesaurus may need."""


def name_of(other: str | Path, scheme: str | None = None) -> str:
    """A source's default name: a file's without its endings, or an address's host and path."""
    if is_address(other):
        address = urlsplit(scheme or str(other))
        host = address.netloc.rpartition("@")[2].removeprefix("www.")
        parts = (host, *address.path.split("/"))
        return "-".join(part for part in parts if part not in ("", "sparql", "query"))
    name = Path(other).resolve().name.lower()
    return _ENDINGS.sub("", name) or name


def touches(mapping: Mapping, ours: Thesaurus) -> bool:
    return (mapping.concept in ours.numbers) != (mapping.other in ours.numbers)


def linked_sources(state: State) -> dict[str, dict[str, str]]:
    """By name, each source's files: `published`, and perhaps `labels`, `vocabulary`, `encoder`."""
    sources: dict[str, dict[str, str]] = {}
    for key, file in sorted(state.layers[LAYER].files.items()) if LAYER in state.layers else ():
        name, _, part = key.rpartition("/")
        sources.setdefault(name, {})[part] = file
    return sources


def put_link(draft: Draft, name: str, linked: Linked) -> None:
    files = {"published": draft.objects.put_records(map(asdict, linked.published))}
    if linked.vocabulary:
        part = "vocabulary" if linked.is_to_be_aligned else "labels"
        files[part] = draft.objects.put_archive(linked.vocabulary.members())
    if linked.is_to_be_aligned and (encoder := encoder_parameter(draft)):
        # So that linking again, once there is an encoder, computes the mappings again.
        files["encoder"] = draft.objects.put_records([encoder])
    parts = _parts(draft) | {name: draft.digests("structure") if linked.is_narrowed else {}}
    if linked_sources(draft).get(name) != files or parts != _parts(draft):
        _put(draft, linked_sources(draft) | {name: files}, parts)


def start_links(draft: Draft) -> None:
    """Create the empty layer, so that people can decide on mappings before any is linked."""
    if LAYER not in draft.layers:
        _put(draft, {}, {})


def remove_link(draft: Draft, name: str) -> None:
    sources = linked_sources(draft)
    if sources.pop(name, None) is None:
        raise not_one_of("linked source", name, sources)
    _put(draft, sources, {x: inputs for x, inputs in _parts(draft).items() if x != name})
    draft.discard_store()  # A store keeps the strings of deleted triples.


def _parts(state: State) -> dict[str, Digests]:
    return state.layers[LAYER].parts if LAYER in state.layers else {}


def _put(draft: Draft, sources: dict[str, dict[str, str]], parts: dict[str, Digests]) -> None:
    triples = (
        triple
        for name in sorted(sources)
        for triple in describe(draft.mint("source", name), EKG.LinkedSource, (RDFS.label, name))
    )
    files = {f"{name}/{kind}": x for name, own in sources.items() for kind, x in own.items()}
    recipe = Recipe(1, inputs=common_inputs(parts.values()))
    draft.put(LAYER, recipe, [draft.objects.put_triples(triples)], files, parts)
