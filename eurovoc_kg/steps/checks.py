"""The `checks` layer: where the thesaurus fails the conditions in queries/checks."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from pyoxigraph import Literal, NamedNode, Store, Triple

from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.queries import Query, named_queries
from eurovoc_kg.graph.results import Result, run_query
from eurovoc_kg.graph.statements import line_of
from eurovoc_kg.graph.terms import below, describe, short_hash
from eurovoc_kg.steps.step import Output, Step

_CHECKED = ("thesaurus", "structure")
_FOLDER = "checks/"


def checks() -> dict[str, Query]:
    found = named_queries().items()
    return {name.removeprefix(_FOLDER): query for name, query in found if name.startswith(_FOLDER)}


def severity_of(check: Query) -> str:
    return str(re.findall(r"^# Severity: (\w+)", check.text, re.MULTILINE)[0])


def _check(contents: Contents) -> Output:
    queries, graphs = checks(), list(map(contents.mint.layer, _CHECKED))

    def answers(store: Store) -> list[Result]:  # The store answers without the GIL.
        answer = partial(run_query, store, graphs=graphs)
        return on_all_cores(answer, list(queries.values()), "Checking the thesaurus")

    answered = zip(queries.items(), contents.state.with_store(_CHECKED, answers), strict=True)
    triples = (x for check, found in answered for x in _findings(contents, *check, found))
    return Output([contents.objects.put_statements(sorted(set(map(line_of, triples))))])


def _findings(contents: Contents, name: str, query: Query, found: Result) -> Iterator[Triple]:
    check = contents.mint("check", name)
    yield from describe(
        check,
        EKG.Check,
        (RDFS.label, name),
        (RDFS.comment, query.description),
        (EKG.severity, severity_of(query)),
    )
    for terms in found.terms:
        row = dict(zip(found.columns, terms, strict=True))
        concept, other, detail = row.get("concept"), row.get("other"), _shown(row.get("detail"))
        if isinstance(other, Literal):  # A link that was typed as a text.
            other, detail = None, f"{detail}: {other}"
        yield from describe(
            below(check, "finding", short_hash(concept, other, detail)),
            EKG.Finding,
            (EKG.check, check),
            (EKG.concept, concept if isinstance(concept, NamedNode) else None),
            (EKG.other, other),
            (EKG.detail, detail),
        )


def _shown(detail: Any) -> str:
    """A finding's detail as text. A tagged label is in Turtle, to show its tag and spaces."""
    if detail is None:
        return ""
    return str(detail) if getattr(detail, "language", None) else str(detail.value)


CHECKS = Step(
    "checks",
    _check,
    inputs=("thesaurus", "structure"),
    revision=2,
    every_write=True,
    on_request=True,
)
