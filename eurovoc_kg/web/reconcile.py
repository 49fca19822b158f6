"""/reconcile: the Reconciliation API 0.2. /reconcile/fr is the same service in French."""

from importlib.metadata import version
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from eurovoc_kg.api.edition import Edition
from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.matrices import Array
from eurovoc_kg.thesaurus.thesaurus import Kind, Role
from eurovoc_kg.web.pages.visit import Visit
from eurovoc_kg.web.site import Current

_LARGEST_BATCH = 100
_MOST_EXTENDED = 1000
_SUGGESTED = 10
_TYPES = {
    Kind.DESCRIPTOR: {"id": "descriptor", "name": "Descriptor"},
    Kind.MICROTHESAURUS: {"id": "microthesaurus", "name": "Microthesaurus"},
    Kind.DOMAIN: {"id": "domain", "name": "Domain"},
}
_LINKS = {
    "broader": "broader",
    "related": "related",
    "top-term": "top_terms",
    "microthesaurus": "microthesauri",
    "domain": "domains",
}
_ABOVE = ("broader", "top-term", "microthesaurus", "domain")
_TEXTS = {"label": Role.PREFERRED, "alternative-label": Role.ALTERNATIVE, "note": Role.NOTE}


class _Property(BaseModel):
    pid: str
    v: Any


class _Question(BaseModel):
    query: str = Field("", coerce_numbers_to_str=True)
    type: str | list[str] = []
    limit: int = Field(10, ge=1)
    properties: list[_Property] = []


class _Wanted(BaseModel):
    id: str


class _Extension(BaseModel):
    ids: list[str] = Field(max_length=_MOST_EXTENDED)
    properties: list[_Wanted] = Field(max_length=_LARGEST_BATCH)


async def _language(request: Request, graph: Current) -> str:
    return graph.label_language(request.path_params.get("language") or graph.main_language)


Language = Annotated[str, Depends(_language)]
_service = APIRouter(tags=["Reconciliation"])


@_service.get("", summary="The manifest, or the answers to `queries` or `extend`")
def get_service(
    request: Request,
    graph: Current,
    language: Language,
    queries: str | None = None,
    extend: str | None = None,
) -> dict[str, Any]:
    if queries is not None:
        questions = _parsed(dict[str, _Question], queries, "queries")
        if len(questions) > _LARGEST_BATCH:
            raise HTTPException(413, f"A batch may have {_LARGEST_BATCH} queries at most.")
        return {key: {"result": _matches(graph, x, language)} for key, x in questions.items()}
    if extend is not None:
        return _extended(graph, _parsed(_Extension, extend, "extend"), language)
    return _manifest(request, graph, language)


@_service.post("", summary="The answers to `queries` or `extend`")
def post_service(
    request: Request,
    graph: Current,
    language: Language,
    queries: Annotated[str | None, Form(examples=['{"q0": {"query": "fisheries"}}'])] = None,
    extend: Annotated[str | None, Form()] = None,
) -> dict[str, Any]:
    return get_service(request, graph, language, queries, extend)


@_service.get("/suggest/entity", summary="Concepts as one types")
def suggest_entity(
    graph: Current,
    language: Language,
    prefix: str = "",
    cursor: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> dict[str, Any]:
    hits = graph.concepts_like(prefix, language, cursor + _SUGGESTED)[cursor:]
    return {"result": [_entity(graph, graph.thesaurus.numbers[x.uri], language) for x in hits]}


@_service.get("/suggest/property", summary="Properties as one types")
@_service.get("/properties", summary="The properties that can be added as columns")
async def properties(graph: Current, prefix: str = "") -> dict[str, Any]:
    found = [{"id": x, "name": x} for x in _property_names(graph) if x.startswith(prefix.lower())]
    return {"type": "descriptor", "properties": found, "result": found}


@_service.get("/preview", summary="A concept as a small page")
def preview(request: Request, graph: Current, language: Language, id: str) -> Response:
    concept, catalogue = graph.concept(id), graph.catalogue
    response = Visit(request).page(
        "preview",
        concept=catalogue.named(concept, language),
        place=_entity(graph, concept, language)["description"],
        alternatives=catalogue.texts(concept, language, Role.ALTERNATIVE),
        notes=catalogue.texts(concept, language, Role.NOTE),
    )
    # OpenRefine shows it in a frame.
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'self'"
    return response


router = APIRouter()
router.include_router(_service, prefix="/reconcile")
router.include_router(_service, prefix="/reconcile/{language}", include_in_schema=False)


def _manifest(request: Request, graph: Edition, language: str) -> dict[str, Any]:
    here = str(request.url.replace(query=""))
    return {
        "versions": ["0.2"],
        "name": f"eurovoc-kg ({language})",
        "serviceVersion": version("eurovoc-kg"),
        "identifierSpace": graph.identifier_space,
        "schemaSpace": "http://www.w3.org/2004/02/skos/core#",
        "defaultTypes": list(_TYPES.values()),
        "batchSize": _LARGEST_BATCH,
        "view": {"url": f"{request.base_url}concept?iri={{{{id}}}}"},
        "preview": {"url": f"{here}/preview?id={{{{id}}}}", "width": 420, "height": 160},
        "suggest": {
            kind: {"service_url": here, "service_path": f"/suggest/{kind}"}
            for kind in ("entity", "property")
        },
        "extend": {"propose_properties": {"service_url": here, "service_path": "/properties"}},
    }


def _parsed(shape: Any, text: str, field: str) -> Any:
    try:
        return TypeAdapter(shape).validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (field, *first["loc"])))
        raise InputError(f"{where}: {first['msg']}.") from error


def _matches(graph: Edition, question: _Question, language: str) -> list[dict[str, Any]]:
    limit, allowed = min(question.limit, _LARGEST_BATCH), _allowed(graph, question, language)
    return [
        _entity(graph, concept, language) | {"score": score, "match": certain}
        for concept, score, certain in graph.reconciler.candidates(
            question.query, language, limit, allowed
        )
    ]


def _allowed(graph: Edition, question: _Question, language: str) -> Array:
    """The concepts of the types asked for, under the concepts that the properties name."""
    thesaurus, types = graph.thesaurus, np.atleast_1d(question.type).tolist()
    kinds = [kind for kind, x in _TYPES.items() if x["id"] in types or not any(types)]
    allowed = np.isin(thesaurus.kinds, kinds)
    for given in question.properties:
        if given.pid in _ABOVE:
            values = given.v if isinstance(given.v, list) else [given.v]
            names = (str(x.get("id", "") if isinstance(x, dict) else x) for x in values)
            found = [x for name in names for x in graph.reconciler.candidates(name, language, 5)]
            allowed &= thesaurus.subtrees(
                x.concept for x in found if x.score == found[0].score or x.certain
            )
    return allowed


def _entity(graph: Edition, concept: int, language: str) -> dict[str, Any]:
    thesaurus = graph.thesaurus
    return {
        "id": thesaurus.iris[concept],
        "name": thesaurus.label(concept, language),
        "description": " › ".join(
            thesaurus.label(above, language) for above in graph.catalogue.path(concept)
        ),
        "type": [_TYPES.get(thesaurus.kinds[concept], _TYPES[Kind.DESCRIPTOR])],
    }


def _property_names(graph: Edition) -> list[str]:
    translations = (f"label@{tag}" for tag in sorted(graph.languages))
    return ["iri", "notation", *_LINKS, *_TEXTS, *translations]


def _extended(graph: Edition, extension: _Extension, language: str) -> dict[str, Any]:
    thesaurus, names = graph.thesaurus, [wanted.id for wanted in extension.properties]
    for name in names:
        if name not in _property_names(graph):
            raise not_one_of("property", name, _property_names(graph))

    def values(iri: str, name: str) -> list[dict[str, str]]:
        concept, (kind, _, tag) = thesaurus.numbers.get(iri), name.partition("@")
        if concept is None:
            return []
        if kind in _LINKS:
            linked = graph.catalogue.in_order(thesaurus.linked(_LINKS[kind], concept), language)
            return [{"id": x.uri, "name": x.label} for x in linked]
        if kind in _TEXTS:
            return [
                {"str": x} for x in graph.catalogue.texts(concept, tag or language, _TEXTS[kind])
            ]
        return [
            {"str": x} for x in ([iri] if kind == "iri" else graph.catalogue.notations(concept))
        ]

    return {
        "meta": [{"id": name, "name": name} for name in names],
        "rows": {iri: {name: values(iri, name) for name in names} for iri in extension.ids},
    }
