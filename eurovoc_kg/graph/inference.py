"""Rules run to completion on a scratch store in memory."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, Quad, RdfFormat, Store, Triple

from eurovoc_kg.graph.objects import unpacked
from eurovoc_kg.graph.queries import Argument, named_queries
from eurovoc_kg.graph.results import Result, run_query

_GRAPH = NamedNode("urn:scratch")


class Inference:
    """A store in memory. Each rule is a named CONSTRUCT query, and sees earlier conclusions."""

    def __init__(self, segments: Iterable[bytes]) -> None:
        self._store = Store()
        self.concluded: list[Triple] = []
        """What the rules added to the given triples."""
        for segment in segments:
            triples = unpacked(segment)
            self._store.bulk_load(triples, RdfFormat.N_TRIPLES, to_graph=_GRAPH, lenient=True)

    def ask(self, name: str, **arguments: Argument) -> Result:
        return run_query(self._store, named_queries()[name].bound(arguments), [_GRAPH])

    def apply(self, name: str, **arguments: Argument) -> int:
        """Run a rule, and return how many triples it gave, known ones included."""
        rows = self.ask(name, **arguments).terms
        quads = [Quad(subject, predicate, value, _GRAPH) for subject, predicate, value in rows]
        new = [quad for quad in quads if quad not in self._store]
        self._store.extend(new)
        self.concluded += [quad.triple for quad in new]
        return len(quads)
