"""The `thesaurus` layer: SKOS files, triple for triple."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from eurovoc_kg import progress
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.manifest import Recipe, digest_of
from eurovoc_kg.graph.namespaces import DQV, EKG, PREFIXES, RDF
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import named_lines, stated_by, terms_of
from eurovoc_kg.linking.mapping import Origin
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.files import existing
from eurovoc_kg.sources.rdf import read_rdf

_OURS = "<" + PREFIXES["ekg"]
_CONCEPT_KINDS = {
    str(kind)
    for kind in (
        EKG.Descriptor,
        EKG.ObsoleteDescriptor,
        EKG.TopTerm,
        EKG.Microthesaurus,
        EKG.Domain,
    )
}
_COMPUTED = str(EKG.origin), f'"{Origin.COMPUTED}"'


def load_thesaurus(draft: Draft, sources: Sequence[str | Path]) -> None:
    if not sources:
        raise InputError("Name at least one SKOS file, or `eurovoc` to download it.")
    paths = [_path(source) for source in sources]
    recipe = Recipe(2, {"checksum": digest_of([_checksums(path) for path in paths])})
    held = draft.layers.get("thesaurus")
    is_current = held and held.recipe == recipe and not draft.is_damaged("thesaurus")
    if is_current or draft.resume("thesaurus", recipe):
        return
    statements: dict[str, None] = {}
    with progress.task("Reading the thesaurus"):
        files = (triples for path in paths for triples in read_rdf(path, draft.mint.base))
        for number, triples in enumerate(files):
            fresh = (draft.mint(".well-known", "genid", f"b{number}-{n}") for n in count())
            statements.update(dict.fromkeys(named_lines(triples, fresh)))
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


def _without_our_layers(statements: Iterable[str]) -> Iterator[str]:
    """If the file is one of our exports, only the vocabulary in it is a thesaurus."""
    ours = {line for line in statements if _OURS in line}
    derived, exports, guesses = set(), set(), set()
    for subject, predicate, value in map(terms_of, ours):
        is_our_node = predicate == str(RDF.type) and value.startswith(_OURS)
        if (
            subject.startswith(_OURS)
            or predicate == str(DQV.isMeasurementOf)
            or (is_our_node and value not in _CONCEPT_KINDS)
        ):
            derived.add(subject)
        if is_our_node and value == str(EKG.Export):
            exports.add(subject)
        if (predicate, value) == _COMPUTED:
            guesses.add(subject)
    # An export's description of itself hangs below the export's IRI.
    described = tuple(f"{export[:-1]}/" for export in exports)
    guessed = stated_by(guesses, ours)
    for line in statements:
        terms = terms_of(line)
        is_derived = terms[0] in derived or line.startswith(described) or tuple(terms) in guessed
        if line not in ours and not is_derived:
            yield line
