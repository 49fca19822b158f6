"""Queries and export."""

from collections.abc import Sequence
from pathlib import Path

from pyoxigraph import NamedNode

from eurovoc_kg.api.access import Access
from eurovoc_kg.graph.export import export
from eurovoc_kg.graph.queries import Argument, find_query
from eurovoc_kg.graph.results import Result, run_query
from eurovoc_kg.thesaurus.lookup import Lookup


class Querying(Access):
    def query(self, query: str | Path, /, **parameters: Argument) -> Result:
        """Run a named query, a file or a SPARQL text over the union of the layers."""
        found, inputs = find_query(query), self._reading()

        def find_concept(written: str) -> NamedNode:
            return inputs.concept_nodes[Lookup(inputs.thesaurus).one(written)]

        bound = found.bound(parameters, find_concept)
        try:
            store = inputs.state.store_with(())
        except (OSError, RuntimeError):
            self._workspace.rebuild_store()
            store = self._reading().state.store_with(())
        return run_query(store, bound)

    def export(self, file: str | Path, *, layers: Sequence[str] = ()) -> int:
        """Write RDF in the syntax of the file's extension; return the number of triples."""
        return export(self._reading().state, Path(file).expanduser(), layers)
