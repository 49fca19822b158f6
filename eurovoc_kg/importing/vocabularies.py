"""Reading what is to be linked: a file, an endpoint, Wikidata or an official alignment."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pyoxigraph import NamedNode, Quad, Store, Triple

from eurovoc_kg.base.decoding import ENCODING_HINT
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import EKG, PREFIXES, RDF
from eurovoc_kg.graph.queries import named_queries
from eurovoc_kg.graph.results import run_query
from eurovoc_kg.graph.terms import checked_iri
from eurovoc_kg.linking.candidates import shared_languages
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.linking.skos import Statements
from eurovoc_kg.linking.sssom import read_sssom
from eurovoc_kg.net.sparql import Endpoint
from eurovoc_kg.sources import downloads, wikidata
from eurovoc_kg.sources.files import LeftOut, existing, files_in
from eurovoc_kg.sources.rdf import read_rdf
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.sources.remote_vocabulary import remote_triples
from eurovoc_kg.steps.links import Linked, touches
from eurovoc_kg.thesaurus.thesaurus import Thesaurus, local_name

logger = logging.getLogger(__name__)

_TABLES = (".tsv", ".csv", ".txt")
# A file that maps nearly all of its concepts is an alignment, and needs no guesses added.
_ALIGNED_SHARE = 0.9
_SCRATCH = NamedNode("urn:scratch")


def read_linked(
    other: str | Path,
    contents: Contents,
    scheme: str | None,
    timeout: int,
    contact: str | None,
    refresh: bool,
) -> Linked:
    ours = contents.thesaurus
    if is_address(other):
        endpoint = Endpoint(str(other), timeout)
        triples = remote_triples(endpoint, checked_iri(scheme) if scheme else None)
        return _from_triples(triples, ours, endpoint.address)
    if scheme:
        raise InputError("--scheme chooses among the vocabularies of an endpoint, not a file.")
    if other == "wikidata":
        address = os.environ.get("EUROVOC_KG_WIKIDATA") or wikidata.ADDRESS
        return _read_wikidata(Endpoint(address, timeout, wikidata.client(contact)), ours, refresh)
    if other in downloads.ALIGNMENTS and not Path(other).is_file():
        with TemporaryDirectory() as folder:  # Not cached: the workspace keeps what it reads.
            downloaded = downloads.fetch(downloads.alignment(str(other)), Path(folder))
            return _read_file(downloaded, ours, contents.mint.base)
    return _read_file(existing(other), ours, contents.mint.base)


def _read_file(path: Path, ours: Thesaurus, base_iri: str) -> Linked:
    if path.name.lower().removesuffix(".gz").endswith(_TABLES):
        return _checked(Linked(_read_table(path)), ours, str(path))
    triples = [triple for part in read_rdf(path, base_iri) for triple in part]
    return _from_triples(triples, ours, str(path))


def _read_wikidata(endpoint: Endpoint, ours: Thesaurus, refresh: bool) -> Linked:
    iris = {local_name(iri): iri for iri in ours.iris if iri.startswith(PREFIXES["ev"])}
    if not iris:
        raise InputError("Wikidata is linked by EuroVoc ids, and this thesaurus is not EuroVoc.")
    stated = Relation.EXACT, Origin.PUBLISHED
    reason = "Wikidata gives the item this EuroVoc id (P5437)."
    mappings = [
        Mapping(iris[item.eurovoc_id], item.iri, *stated, reason=reason, other_label=item.label)
        for item in wikidata.items(endpoint, list(iris), refresh)
        if item.eurovoc_id in iris
    ]
    return Linked(mappings, is_narrowed=True)


def _read_table(path: Path) -> list[Mapping]:
    beside = path.with_suffix(".yml")
    try:
        file = next(files_in(path))
        if isinstance(file, LeftOut):
            raise InputError(file.reason)
        return read_sssom(file.text(), beside.read_text("utf-8-sig") if beside.is_file() else "")
    except InputError as error:
        reason = str(error).partition(ENCODING_HINT)[0]  # SSSOM is always UTF-8.
        raise InputError(f"Cannot load {path} as SSSOM: {reason}.") from error


def _from_triples(triples: Sequence[Triple], ours: Thesaurus, location: str) -> Linked:
    statements = Statements([*triples, *_obsolete(triples)])
    vocabulary = statements.vocabulary(without=ours.numbers)
    stated = list(statements.mappings())
    published = [each for each in stated if touches(each, ours)]
    mapped = {iri for each in published for iri in (each.concept, each.other)}
    share = len(mapped & vocabulary.numbers.keys()) / max(len(vocabulary), 1)
    is_to_be_aligned = bool(vocabulary.languages) and share < _ALIGNED_SHARE
    if is_to_be_aligned and not published:
        shared_languages(ours, vocabulary)
    linked = Linked(published, vocabulary, is_to_be_aligned, len(published) < len(stated))
    return _checked(linked, ours, location)


def _obsolete(triples: Sequence[Triple]) -> list[Triple]:
    """The status that `load` would give to EuroVoc's concepts, which SKOS Core leaves unmarked."""
    store = Store()
    for subject, predicate, value in triples:
        if subject.value.startswith(PREFIXES["ev"]) and not predicate.value.endswith("Label"):
            store.add(Quad(subject, predicate, value, _SCRATCH))
            store.add(Quad(subject, RDF.type, EKG.Descriptor, _SCRATCH))
    rule = named_queries()["pipeline/obsolete"]
    return [Triple(*terms) for terms in run_query(store, rule, [_SCRATCH]).terms]


def _checked(linked: Linked, ours: Thesaurus, location: str) -> Linked:
    skipped = sum(not touches(each, ours) for each in linked.published)
    if skipped == len(linked.published) and not linked.is_to_be_aligned:
        raise InputError(
            f"{location} holds neither labelled SKOS concepts other than the thesaurus's own, "
            "nor a SKOS mapping to or from one of its concepts."
        )
    if skipped:
        logger.warning("Passed over %s with no end in the thesaurus.", counted(skipped, "mapping"))
    return linked
