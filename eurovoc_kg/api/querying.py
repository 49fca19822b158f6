"""Queries and export."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store, Triple

from eurovoc_kg.api.access import Access
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.graph import selection
from eurovoc_kg.graph.dataset import Description
from eurovoc_kg.graph.export import keeps_graphs, write_rdf
from eurovoc_kg.graph.federation import within
from eurovoc_kg.graph.iris import checked_iri
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI
from eurovoc_kg.graph.queries import Argument, Query, find_query
from eurovoc_kg.graph.results import Result, constructed, run_query
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.thesaurus.lookup import Lookup

logger = logging.getLogger(__name__)

_SERVICE_SECONDS = 60
_PUSH_SECONDS = 600


class Querying(Access):
    def query(self, query: str | Path, /, **parameters: Argument) -> Result:
        """Run a named query, a file or a SPARQL text over the union of the layers."""
        return self.query_within(None, query, **parameters)

    def query_within(
        self, seconds: float | None, query: str | Path, /, **parameters: Argument
    ) -> Result:
        """`query` with a time limit. Without one, only a query with SERVICE has one, of 60 s."""
        bound = self._bound(query, parameters)
        self._note_withheld()
        return self._reading().state.with_store((), lambda x: _answer(x, bound, None, seconds))

    def export(
        self,
        file: str | Path,
        *,
        layers: Sequence[str] = (),
        min_score: float | None = None,
        query: str | Path | None = None,
        parameters: Mapping[str, Argument] | None = None,
        licence: str | None = None,
        title: str | None = None,
        described: bool = True,
    ) -> int:
        """Write RDF in the syntax of the file's extension; return the number of triples.

        A CONSTRUCT `query` sees the chosen `layers`. With `described`, the file ends with a
        description of itself.
        """
        target, state = Path(file).expanduser(), self._reading().state
        if query is not None and min_score is not None:
            raise InputError("Give --query or --min-score: a query can filter ekg:score itself.")
        if query is None and parameters:
            raise InputError("--param sets a parameter of --query.")
        names, named = selection.chosen_layers(state, layers), keeps_graphs(target)
        licensed = checked_iri(licence) if licence else None
        bound = None if query is None else self._bound(query, parameters or {})

        self._note_withheld()

        def write(store: Store | None) -> int:
            description = Description(state.mint, licensed, title)
            if bound is None or store is None:
                content = selection.layer_quads(state, names, min_score, description, named)
                settings = [] if min_score is None else [f"min_score={min_score}"]
            else:
                graphs = [state.mint.layer(name) for name in names] if layers else None
                content = selection.counted_triples(_constructed(store, bound, graphs), description)
                settings = ["query=CONSTRUCT"]

            def quads() -> Iterator[Quad | Triple]:
                yield from content
                about = description.triples(names, settings)
                graph = description.node if named else DefaultGraph()
                yield from selection.in_graph(about, graph) if described else ()

            return write_rdf(quads(), target)

        return write(None) if bound is None else state.with_store((), write)

    def push(
        self, address: str, *, graph: str | None = None, timeout: float | None = None, **choice: Any
    ) -> tuple[int, str]:
        """Replace one graph of a Graph Store with what `export` would write, given `choice`.

        `graph` is an IRI or "default". Return the number of triples, and the graph's name.
        """
        from eurovoc_kg.net.graph_store import graph_address, put_graph

        if graph not in (None, "default"):
            graph = checked_iri(str(graph)).value
        url = graph_address(address, graph, self._reading().mint("dataset").value)
        # Every workspace with the default base has this name, so the server's may be another's.
        is_shared_name = url.params.get("graph") == f"{DEFAULT_BASE_IRI}dataset"
        is_named = graph is not None or "graph=" in address
        sent = self._workspace.root / f"sent-{short_hash(url.copy_with(userinfo=b''))}"
        with TemporaryDirectory() as folder:
            triples = self.export(Path(folder, "graph.ttl"), **choice)
            put_graph(
                url,
                Path(folder, "graph.ttl"),
                timeout or _PUSH_SECONDS,
                is_shared_name and not (is_named or sent.exists()),
            )
        if is_shared_name:
            with suppress(OSError):
                sent.touch()
        return triples, url.params.get("graph", "default")

    def _note_withheld(self) -> None:
        if "audit" in self._reading().state.withheld:
            logger.info("Topics, metrics and proposals are withheld until `eurovoc-kg audit` runs.")

    def _bound(self, query: str | Path, parameters: Mapping[str, Argument]) -> Query:
        found, inputs = find_query(query), self._reading()

        arguments = dict(parameters)
        language = ""
        if isinstance(asked := arguments.get("labelLanguage"), str) and found.name:
            language = arguments["labelLanguage"] = self.label_language(asked)
        if isinstance(asked := arguments.get("language"), str) and found.name:
            held = {x.language for x in inputs.texts.entries() if x.id == str(arguments.get("id"))}
            arguments["language"] = closest(language_code(asked), held) or asked

        def find_concept(written: str) -> NamedNode:
            return inputs.concept_nodes[Lookup(inputs.thesaurus).one(written, language or "en")]

        return found.bound(arguments, find_concept)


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
