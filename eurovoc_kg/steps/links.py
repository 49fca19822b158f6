"""The `links` layer: the vocabularies and alignments that were linked, kept as they were read."""

import logging
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.decoding import read_text
from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import EKG, PREFIXES, RDFS
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.linking.evidence import shared_languages
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.linking.skos import Statements
from eurovoc_kg.linking.sssom import read_sssom
from eurovoc_kg.sources import alignments, wikidata
from eurovoc_kg.sources.endpoint import Endpoint
from eurovoc_kg.sources.files import LeftOut, existing, files_in
from eurovoc_kg.sources.rdf import read_rdf
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.sources.remote_vocabulary import remote_triples
from eurovoc_kg.sources.web import without_credentials
from eurovoc_kg.thesaurus.thesaurus import Thesaurus, local_name
from eurovoc_kg.wording import counted

logger = logging.getLogger(__name__)

LAYER = "links"
_ENDINGS = re.compile(
    r"(\.(sssom|skos|jsonld|json|trig|ttl|n[3qt]|rdf|owl|xml|[ct]sv|txt|zip|gz|bz2|xz|tar|tgz))+$"
)
_TABLES = (".tsv", ".csv", ".txt")
# A file that maps nearly all of its concepts is an alignment, and needs no guesses added.
_ALIGNED_SHARE = 0.9


@dataclass(frozen=True)
class Linked:
    published: list[Mapping] = field(default_factory=list)
    """As stated: either end may be ours."""
    vocabulary: Thesaurus | None = None
    is_to_be_aligned: bool = False


def name_of(other: str | Path, scheme: str | None = None) -> str:
    """A file's name without its endings. One host may serve many vocabularies."""
    if is_address(other):
        address = urlsplit(without_credentials(scheme or str(other)))
        parts = (address.netloc.removeprefix("www."), *address.path.split("/"))
        return "-".join(part for part in parts if part not in ("", "sparql", "query"))
    name = Path(other).resolve().name.lower()
    return _ENDINGS.sub("", name) or name


def read_file(other: str | Path, ours: Thesaurus, base_iri: str) -> Linked:
    if other in alignments.OFFICIAL and not Path(other).is_file():
        with alignments.downloaded(str(other)) as downloaded:
            return read_file(downloaded, ours, base_iri)
    path = existing(other)
    if path.name.lower().removesuffix(".gz").endswith(_TABLES):
        return _checked(Linked(_read_table(path)), ours, str(path))
    triples = [triple for part in read_rdf(path, base_iri) for triple in part]
    return _from_triples(triples, ours, str(path))


def read_endpoint(endpoint: Endpoint, scheme: NamedNode | None, ours: Thesaurus) -> Linked:
    return _from_triples(remote_triples(endpoint, scheme), ours, endpoint.address)


def read_wikidata(endpoint: Endpoint, ours: Thesaurus, refresh: bool) -> Linked:
    iris = {local_name(iri): iri for iri in ours.iris if iri.startswith(PREFIXES["ev"])}
    if not iris:
        raise InputError("Wikidata is linked by EuroVoc ids, and this thesaurus is not EuroVoc.")
    stated = Relation.EXACT, Origin.PUBLISHED
    reason = "Wikidata gives the item this EuroVoc id (P5437)."
    return Linked(
        [
            Mapping(iris[item.eurovoc_id], item.iri, *stated, reason=reason, other_label=item.label)
            for item in wikidata.items(endpoint, list(iris), refresh)
            if item.eurovoc_id in iris
        ]
    )


def _read_table(path: Path) -> list[Mapping]:
    beside = path.with_suffix(".yml")
    try:
        file = next(files_in(path))
        if isinstance(file, LeftOut):
            raise InputError(file.reason)
        with file.open() as stream:
            text = read_text(stream)
        return read_sssom(text, beside.read_text("utf-8-sig") if beside.is_file() else "")
    except InputError as error:
        reason = str(error).partition(", or name its encoding")[0]  # SSSOM is always UTF-8.
        raise InputError(f"Cannot load {path} as SSSOM: {reason}.") from error


def _from_triples(triples: Sequence[Triple], ours: Thesaurus, location: str) -> Linked:
    statements = Statements(triples)
    vocabulary = statements.vocabulary(without=ours.numbers)
    published = [each for each in statements.mappings() if touches(each, ours)]
    mapped = {iri for each in published for iri in (each.concept, each.other)}
    share = len(mapped & vocabulary.numbers.keys()) / max(len(vocabulary), 1)
    is_to_be_aligned = bool(vocabulary.languages) and share < _ALIGNED_SHARE
    if is_to_be_aligned and not published:
        shared_languages(ours, vocabulary)
    return _checked(Linked(published, vocabulary, is_to_be_aligned), ours, location)


def touches(mapping: Mapping, ours: Thesaurus) -> bool:
    return (mapping.concept in ours.numbers) != (mapping.other in ours.numbers)


def _checked(linked: Linked, ours: Thesaurus, location: str) -> Linked:
    strays = sum(not touches(each, ours) for each in linked.published)
    if strays == len(linked.published) and not linked.is_to_be_aligned:
        raise InputError(
            f"{location} holds neither labelled SKOS concepts other than the thesaurus's own, "
            "nor a SKOS mapping to or from one of its concepts."
        )
    if strays:
        logger.warning("Passed over %s with no end in the thesaurus.", counted(strays, "mapping"))
    return linked


def linked_sources(state: State) -> dict[str, dict[str, str]]:
    """By name, each source's files: `published`, and `labels` or `vocabulary` if it has any."""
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
    if linked_sources(draft).get(name) != files:
        _put(draft, linked_sources(draft) | {name: files})


def start_links(draft: Draft) -> None:
    """People may decide on mappings before anything is linked."""
    if LAYER not in draft.layers:
        _put(draft, {})


def remove_link(draft: Draft, name: str) -> None:
    sources = linked_sources(draft)
    if sources.pop(name, None) is None:
        raise not_one_of("linked source", name, sources)
    _put(draft, sources)


def _put(draft: Draft, sources: dict[str, dict[str, str]]) -> None:
    triples = (
        triple
        for name in sorted(sources)
        for triple in describe(draft.mint("source", name), EKG.LinkedSource, (RDFS.label, name))
    )
    files = {f"{name}/{part}": x for name, parts in sources.items() for part, x in parts.items()}
    draft.put(LAYER, Recipe(1), [draft.objects.put_triples(triples)], files)
