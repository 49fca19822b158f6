"""A revised thesaurus as triples, and its changes as a SPARQL Update."""

import re
from collections.abc import Iterable, Iterator

from pyoxigraph import NamedNode, RdfFormat, Triple, parse

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.edits.skos_graph import SkosGraph, Statement
from eurovoc_kg.graph.terms import Minter

HEADING = "# The changes to the thesaurus that were accepted in eurovoc-kg."
# Some parsers expand \u before they read strings, even after an escaped backslash.
_ESCAPE = re.compile(r"\\\\[uU]|\\.")


def triples_of(statements: Iterable[Statement], mint: Minter) -> Iterator[Triple]:
    """The triples, with blank nodes again where loading had given them IRIs."""
    text = "".join(_lines(statements, mint, "_:"))
    return (quad.triple for quad in parse(text, RdfFormat.N_TRIPLES, lenient=True))


def sparql_update(graph: SkosGraph, mint: Minter, name: NamedNode | None) -> str:
    """One request that turns the loaded thesaurus into the revised one, in the graph `name`."""
    blank = _blank_prefix(mint)
    with_blanks = {x for x in graph.removed if any(term.startswith(blank) for term in x)}
    if any(term.startswith(blank) for x in graph.added for term in x):
        raise InputError(
            "A change is about a concept or scheme without an IRI, which an update cannot name. "
            "Give it one in the thesaurus, or export the revised thesaurus as a whole."
        )
    operations = []
    for verb, statements in (
        ("DELETE WHERE", with_blanks),  # DELETE DATA cannot match a blank node.
        ("DELETE DATA", graph.removed - with_blanks),
        ("INSERT DATA", graph.added),
    ):
        if body := "".join(f"  {line}" for line in _lines(sorted(statements), mint, "?")):
            block = f"{{ GRAPH {name} {{\n{body}}} }}" if name else f"{{\n{body}}}"
            operations.append(f"{verb} {_ESCAPE.sub(_safe_escape, block)}")
    return f"{HEADING}\n" + " ;\n".join(operations) + "\n"


def _safe_escape(match: re.Match[str]) -> str:
    escape = match[0]
    return f"{escape[:2]}\\U{ord(escape[2]):08X}" if len(escape) == 3 else escape


def _blank_prefix(mint: Minter) -> str:
    return f"<{mint('.well-known', 'genid').value}/"


def _lines(statements: Iterable[Statement], mint: Minter, sign: str) -> Iterator[str]:
    """Lines of N-Triples, in which a blank node is a name after `sign`."""
    blank = _blank_prefix(mint)

    def written(term: str) -> str:
        is_blank = term.startswith(blank)
        return sign + re.sub(r"\W", "_", term[len(blank) : -1]) if is_blank else term

    return (f"{written(s)} {p} {written(o)} .\n" for s, p, o in statements)
