"""A user's SELECT whose variables have our field names, and the works in its rows."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, QuerySolutions, Store, Triple

from eurovoc_kg.base.decoding import read_text
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.sources.files import existing
from eurovoc_kg.sources.rdf_terms import NAMESPACES
from eurovoc_kg.sources.rdf_works import DescribedWork, Statement, identity
from eurovoc_kg.sources.readers.fields import guessed_text, match_fields
from eurovoc_kg.sources.reading import Options

_PROLOGUE = re.compile(r"(?:\s|#.*|(?:PREFIX\s*[\w.-]*:|BASE)\s*<[^>]*>)*+", re.I)
_EXAMPLE = "SELECT ?id ?title ?text WHERE { ... }"


def select_text(given: str | Path) -> str:
    """The query in a text or a file, with the usual prefixes declared."""
    text = str(given)
    if "{" not in text:
        try:
            with existing(given).open("rb") as file:
                text = read_text(file)
        except (InputError, OSError) as error:
            raise InputError(f"--select takes a query or its file: {error}") from error
    prologue, body = split_prologue(text)
    if not re.match(r"SELECT\b", body, re.I):
        raise InputError(f"--select takes a SELECT query, such as {_EXAMPLE}.")
    declared = re.findall(r"PREFIX\s*([\w.-]*):", prologue, re.I)
    usual = (f"PREFIX {x}: <{iri}> " for x, iri in NAMESPACES.items() if x not in declared)
    return "".join(usual) + text  # On one line, so that errors have the user's line numbers.


def split_prologue(query: str) -> tuple[str, str]:
    end = found.end() if (found := _PROLOGUE.match(query)) else 0
    return query[:end], query[end:]


def selected_in(triples: Iterable[Triple], options: Options) -> list[DescribedWork]:
    store = Store()
    store.extend(Quad(x.subject, x.predicate, x.object) for x in triples)
    try:
        answer = store.query(options.select)
    except SyntaxError as error:
        raise InputError(
            f"--select is not valid SPARQL: {' '.join(str(error).split())[:200]}"
        ) from error
    assert isinstance(answer, QuerySolutions)
    names = [variable.value for variable in answer.variables]
    rows = [{x: row[x] for x in names if row[x] is not None} for row in answer]
    return selected_works(rows, options)


def selected_works(rows: list[dict[str, Any]], options: Options) -> list[DescribedWork]:
    """The works in the order of their ids. All rows with one id are about one work."""
    if not rows:
        raise InputError("the SELECT gives no rows")
    names = list(dict.fromkeys(name for row in rows for name in row))
    variables = {x: names[at] for x, at in match_fields(names, options.columns).items()}
    if "id" not in variables or len(variables.keys() - {"language"}) == 1:
        raise InputError(
            f"the SELECT gives {first_few([f'?{x}' for x in names])}. It needs ?id, and ?title, "
            "?text or ?subjects; it may also have ?language and ?date"
        )
    if guessed_text(names, options.columns):
        variables["abstract"] = variables.pop("text")
    works: dict[Any, DescribedWork] = {}
    for row in rows:
        if (id := row.get(variables["id"])) is None:
            raise InputError(f"a row of the SELECT has no ?{variables['id']}")
        _add(works.setdefault(id, _work(id)), {x: row[y] for x, y in variables.items() if y in row})
    return sorted(works.values(), key=lambda work: work.id)


def _work(id: Any) -> DescribedWork:
    if isinstance(id, NamedNode):
        return DescribedWork(*identity(id.value))
    return DescribedWork(id.value if isinstance(id, Literal) else "")


def _add(work: DescribedWork, values: Mapping[str, Any]) -> None:
    facts = [
        (name, Statement(0, getattr(value, "language", None) or "", value.value))
        for name, value in values.items()
        if isinstance(value, Literal | NamedNode)
    ]
    work.add(facts, [value.text for name, value in facts if name == "language"])
