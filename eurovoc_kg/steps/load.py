"""The `thesaurus` layer: SKOS files, triple for triple."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.errors import InputError
from eurovoc_kg.graph.manifest import Recipe, digest_of
from eurovoc_kg.graph.namespaces import DQV, EKG, PREFIXES, RDF
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.files import existing
from eurovoc_kg.sources.rdf import read_rdf

_OURS = "<" + PREFIXES["ekg"]
_CONCEPT_KINDS = (
    EKG.Descriptor,
    EKG.ObsoleteDescriptor,
    EKG.TopTerm,
    EKG.Microthesaurus,
    EKG.Domain,
)


def load_thesaurus(draft: Draft, sources: Sequence[str | Path]) -> None:
    if not sources:
        raise InputError("Name at least one SKOS file, or `eurovoc` to download it.")
    paths = [_path(source) for source in sources]
    recipe = Recipe(1, {"checksum": digest_of([_checksums(path) for path in paths])})
    held = draft.layers.get("thesaurus")
    is_current = held and held.recipe == recipe and not draft.is_damaged("thesaurus")
    if is_current or draft.resume("thesaurus", recipe):
        return
    statements: dict[str, None] = {}
    with progress.task("Reading the thesaurus"):
        files = (triples for path in paths for triples in read_rdf(path, draft.mint.base))
        for number, triples in enumerate(files):
            named = _without_blank_nodes(triples, draft.mint, number)
            statements.update(dict.fromkeys(f"{triple} .\n" for triple in named))
        segment = draft.objects.put_statements(_without_our_layers(statements))
    draft.put("thesaurus", recipe, [segment])
    draft.keep_finished("thesaurus")


def _path(source: str | Path) -> Path:
    if source == "eurovoc" and not Path(source).is_file():
        return downloads.fetch(downloads.EUROVOC)
    return existing(source)


def _checksums(path: Path) -> list[str]:
    found = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as content:
                found.append(hashlib.file_digest(content, "sha256").hexdigest())
    return found


def _without_blank_nodes(triples: Iterable[Triple], mint: Minter, file: int) -> Iterator[Triple]:
    """Blank nodes get IRIs in the order they appear, which parsers' own labels do not keep."""
    names: dict[BlankNode, NamedNode] = {}

    def named(term: Any) -> Any:
        if not isinstance(term, BlankNode):
            return term
        return names.setdefault(term, mint(".well-known", "genid", f"b{file}-{len(names)}"))

    for triple in triples:
        if isinstance(triple.subject, BlankNode) or isinstance(triple.object, BlankNode):
            triple = Triple(named(triple.subject), triple.predicate, named(triple.object))
        yield triple


def _without_our_layers(statements: Iterable[str]) -> Iterator[str]:
    """If the file is one of our exports, only the vocabulary in it is a thesaurus."""
    ours = {line for line in statements if _OURS in line}
    derived, concept_kinds = set(), set(map(str, _CONCEPT_KINDS))
    for line in ours:
        subject, predicate, value = line.split(" ")[:3]
        is_our_node = predicate == str(RDF.type) and value.startswith(_OURS)
        if (
            subject.startswith(_OURS)
            or predicate == str(DQV.isMeasurementOf)
            or (is_our_node and value not in concept_kinds)
        ):
            derived.add(subject)
    # An export's description of itself hangs below the export's IRI.
    described = tuple(f"{x.split('>')[0]}/" for x in ours if x.endswith(f" {EKG.Export} .\n"))
    kept = (line for line in statements if line not in ours and not line.startswith(described))
    return (line for line in kept if line.partition(" ")[0] not in derived)
