"""Running a query, and its answer as Python rows, an rdflib Graph or a DataFrame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    Triple,
    serialize,
)

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.graph.namespaces import PREFIXES, WRITTEN_PREFIXES, abbreviated
from eurovoc_kg.graph.queries import Query
from eurovoc_kg.graph.syntax import syntax_message

if TYPE_CHECKING:
    import pandas
    import rdflib

Answer = QuerySolutions | QueryBoolean | QueryTriples
_NOT_A_GRAPH = "Only the result of CONSTRUCT or DESCRIBE is a graph."
_TRIPLE_COLUMNS = ("subject", "predicate", "object")
_READERS: dict[str, Any] = {
    PREFIXES["xsd"] + "integer": int,
    PREFIXES["xsd"] + "decimal": float,
    PREFIXES["xsd"] + "double": float,
    PREFIXES["xsd"] + "float": float,
    PREFIXES["xsd"] + "boolean": lambda text: text == "true",
}


def python_value(term: Any) -> Any:
    """Numbers and booleans as such, every other term as a string, and unbound as None."""
    if isinstance(term, Literal):
        try:
            return _READERS.get(term.datatype.value, str)(term.value)
        except ValueError:
            return term.value
    return term.value if isinstance(term, NamedNode) else term and str(term)


def _abbreviated(term: Any) -> Any:
    return abbreviated(term.value) if isinstance(term, NamedNode) else python_value(term)


@dataclass(frozen=True)
class Result:
    """An answer. Iterating gives one dict of Python values for each row.

    CONSTRUCT and DESCRIBE have the columns subject, predicate and object; ASK has one, answer.
    """

    form: str
    """select, ask or graph."""
    columns: tuple[str, ...]
    terms: list[tuple[Any, ...]]
    """The rows as pyoxigraph terms, which keep datatypes and language tags."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, map(python_value, row), strict=True)) for row in self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __bool__(self) -> bool:
        return python_value(self.terms[0][0]) if self.form == "ask" else bool(self.terms)

    def triples(self) -> list[Triple]:
        if self.form != "graph":
            raise InputError(_NOT_A_GRAPH)
        return [Triple(*row) for row in self.terms]

    def abbreviated(self) -> Iterator[dict[str, Any]]:
        """The rows for people to read, with IRIs under a known prefix shortened."""
        for row in self.terms:
            yield dict(zip(self.columns, map(_abbreviated, row), strict=True))

    def to_turtle(self) -> str:
        written = serialize(self.triples(), format=RdfFormat.TURTLE, prefixes=WRITTEN_PREFIXES)
        return (written or b"").decode()

    def to_rdflib(self) -> "rdflib.Graph":
        import rdflib

        graph = rdflib.Graph()
        for prefix, iri in WRITTEN_PREFIXES.items():
            graph.bind(prefix, iri)
        return graph.parse(data=serialize(self.triples(), format=RdfFormat.N_TRIPLES), format="nt")

    def to_dataframe(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise EurovocKgError("A DataFrame needs pandas: pip install pandas") from error
        return pandas.DataFrame(list(self), columns=list(self.columns))


def run_query(store: Store, query: Query, graphs: Sequence[NamedNode] | None = None) -> Result:
    """Answer from the union of `graphs`, or of every layer unless the query says FROM."""
    answer = _answer(store, query, graphs)
    if isinstance(answer, QueryBoolean):
        return Result("ask", ("answer",), [(Literal(bool(answer)),)])
    if isinstance(answer, QueryTriples):
        return Result("graph", _TRIPLE_COLUMNS, list(dict.fromkeys(map(tuple, answer))))
    columns = tuple(variable.value for variable in answer.variables)
    return Result("select", columns, list(map(tuple, answer)))


def constructed(store: Store, query: Query, graphs: Sequence[NamedNode] | None) -> QueryTriples:
    """The triples that `run_query` would give, as a stream."""
    answer = _answer(store, query, graphs)
    if not isinstance(answer, QueryTriples):
        raise InputError(_NOT_A_GRAPH)
    return answer


def _answer(store: Store, query: Query, graphs: Sequence[NamedNode] | None) -> Answer:
    try:
        return store.query(
            query.text,
            prefixes=PREFIXES,
            default_graph=None if graphs is None else [*graphs],
            use_default_graph_as_union=graphs is None and not query.names_its_dataset,
        )
    except SyntaxError as error:
        raise InputError(syntax_message(query)) from error
