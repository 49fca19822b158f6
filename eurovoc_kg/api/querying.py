"""Queries and export."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad, Store, Triple

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import closest, matching
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.graph import selection
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.dataset import Description
from eurovoc_kg.graph.export import keeps_graphs, write_rdf
from eurovoc_kg.graph.federation import within
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.queries import Argument, Query, find_query
from eurovoc_kg.graph.results import Result, constructed, run_query
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.terms import checked_iri, short_hash
from eurovoc_kg.importing.thesaurus import check_not_loaded
from eurovoc_kg.text.languages import language_code

logger = logging.getLogger(__name__)

_SERVICE_SECONDS = 60
_PUSH_SECONDS = 600


def answer(
    contents: Contents,
    query: str | Path,
    parameters: Mapping[str, Argument],
    seconds: float | None = None,
) -> Result:
    found = find_query(query)
    bound = _bound(contents, found, parameters)
    result = contents.state.with_store((), lambda store: _answer(store, bound, None, seconds))
    if not result.terms:
        _note_withheld(contents.state)
        for reason in reasons_for_nothing(contents, found, parameters):
            logger.info("%s", reason)
    return result


class Export(NamedTuple):
    """What to export, as in `KnowledgeGraph.export`."""

    layers: Sequence[str]
    min_score: float | None
    query: str | Path | None
    parameters: Mapping[str, Argument] | None
    licence: str | None
    title: str | None
    described: bool

    def write(self, contents: Contents, target: Path) -> int:
        layers, min_score, query, parameters, licence, title, described = self
        check_not_loaded(state := contents.state, target)
        if query is not None and min_score is not None:
            raise InputError("Give --query or --min-score: a query can filter ekg:score itself.")
        if query is None and parameters:
            raise InputError("--param sets a parameter of --query.")
        names, named = selection.chosen_layers(state, layers), keeps_graphs(target)
        licensed = checked_iri(licence) if licence else None
        bound = None if query is None else _bound(contents, find_query(query), parameters or {})

        _note_withheld(state)

        def write(store: Store | None) -> int:
            description = Description(state.mint, licensed, title)
            content: Iterable[Quad | Triple]
            if bound is None or store is None:
                content = selection.layer_quads(state, names, min_score, description, named)
                settings = [] if min_score is None else [f"min_score={min_score}"]
            else:
                graphs = [state.mint.layer(name) for name in names] if layers else None
                content = selection.counted_triples(_constructed(store, bound, graphs), description)
                settings = ["query=CONSTRUCT"]
            about = description.triples(names, settings) if described else ()
            placed = selection.in_graph(about, description.node) if named else about
            return write_rdf(chain(content, placed), target)

        return write(None) if bound is None else state.with_store((), write)

    def push(
        self, contents: Contents, address: str, graph: str | None, timeout: float | None
    ) -> tuple[int, str]:
        from eurovoc_kg.net.graph_store import graph_address, put_graph

        if graph not in (None, "default"):
            graph = checked_iri(str(graph)).value
        url = graph_address(address, graph, contents.mint("dataset").value)
        # Every workspace with the default base has this name, so the server's may be another's.
        is_shared_name = url.params.get("graph") == f"{DEFAULT_BASE_IRI}dataset"
        is_named = graph is not None or "graph=" in address
        sent = contents.state.root / f"sent-{short_hash(url.copy_with(userinfo=b''))}"
        with TemporaryDirectory() as folder:
            triples = self.write(contents, file := Path(folder, "graph.ttl"))
            must_be_new = is_shared_name and not (is_named or sent.exists())
            put_graph(url, file, timeout or _PUSH_SECONDS, must_be_new)
        if is_shared_name:
            with suppress(OSError):
                sent.touch()
        return triples, url.params.get("graph", "default")


def _note_withheld(state: State) -> None:
    if "audit" in state.withheld:
        logger.info("Topics, metrics and proposals are withheld until `eurovoc-kg audit` runs.")


class BoundQuery(NamedTuple):
    query: Query
    concepts: list[int]
    """What the parameter `concept` was taken to mean, then what else its name fits."""


def bound_query(
    contents: Contents, query: Query, parameters: Mapping[str, Argument], language: str = "en"
) -> BoundQuery:
    """The query with its parameters set. A concept's label is looked up first in `language`."""
    arguments = dict(parameters)
    concepts: list[int] = []
    if isinstance(asked := arguments.get("labelLanguage"), str) and query.name:
        language = arguments["labelLanguage"] = contents.label_language(asked)
    if query.name and "language" in query.parameters and "id" in arguments:
        held = contents.versions.get(str(arguments["id"]), ())
        if isinstance(asked := arguments.get("language"), str):
            arguments["language"] = closest(language_code(asked), held) or asked
        elif held and query.parameters["language"].strip('"') not in held:
            arguments.setdefault("language", min(held))

    def find_concept(written: str) -> NamedNode:
        lookup, tag = contents.lookup, language or "en"
        meant = lookup.one(written, tag)
        own = matching(tag, lookup.thesaurus.languages)
        fitting = (match.concept for match in lookup.matches(written, tag, own))
        concepts.extend(dict.fromkeys([meant, *fitting]))
        return contents.concept_nodes[meant]

    return BoundQuery(query.bound(arguments, find_concept), concepts)


def reasons_for_nothing(
    contents: Contents, query: Query, parameters: Mapping[str, Argument]
) -> list[str]:
    """What may have caused an empty result: a misspelt term, or an unknown id."""
    known = [f"ekg:{name}" for name in vars(EKG)]
    reasons = []
    for name in dict.fromkeys(query.prefixed_names):
        if name.startswith("ekg:") and name not in known:
            guess = "".join(f" Did you mean {x}?" for x in get_close_matches(name, known, 1))
            reasons.append(f"The ontology has no term {name}.{guess}")
    if "id" in parameters and (id := str(parameters["id"])) not in contents.versions:
        reasons.append(f"There is no document with the id {id!r}.")
    return reasons


def _bound(contents: Contents, query: Query, parameters: Mapping[str, Argument]) -> Query:
    bound, concepts = bound_query(contents, query, parameters)
    if concepts[1:]:
        thesaurus = contents.thesaurus
        meant, *others = (f"{thesaurus.label(x)} <{thesaurus.iris[x]}>" for x in concepts)
        logger.info("The concept is %s. Its name also fits %s.", meant, first_few(others))
    return bound


def _answer(
    store: Store, query: Query, graphs: list[NamedNode] | None, seconds: float | None = None
) -> Result:
    if seconds is None and not query.calls_services:
        return run_query(store, query, graphs)
    return within(seconds or _SERVICE_SECONDS, query, lambda: run_query(store, query, graphs))


def _constructed(store: Store, query: Query, graphs: list[NamedNode] | None) -> Iterator[Triple]:
    if query.calls_services:  # Only a whole answer can be held to a time limit.
        return iter(_answer(store, query, graphs).triples())
    return constructed(store, query, graphs)
