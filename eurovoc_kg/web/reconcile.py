"""/reconcile: the Reconciliation API 0.2. /reconcile/fr is the same service in French."""

import re
from importlib.metadata import version
from typing import Annotated, Any
from urllib.parse import quote

import numpy as np
from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.thesaurus.thesaurus import Kind, Role
from eurovoc_kg.web.pages.context import PageContext
from eurovoc_kg.web.reconciler import scored_matches
from eurovoc_kg.web.site import Current
from eurovoc_kg.web.snapshot import Snapshot

# These bound the time that one request can take.
_LARGEST_BATCH = 100
_MOST_EXTENDED = 1000
_SUGGESTED = 10
_URL_DELIMITER = re.compile("[#&+]")
_TYPES = {
    Kind.DESCRIPTOR: {"id": "descriptor", "name": "Descriptor"},
    Kind.MICROTHESAURUS: {"id": "microthesaurus", "name": "Microthesaurus"},
    Kind.DOMAIN: {"id": "domain", "name": "Domain"},
}
_ANY_CONCEPT = {"skos:Concept", "Concept", f"{PREFIXES['skos']}Concept"}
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


class _Query(BaseModel):
    query: str = Field("", coerce_numbers_to_str=True)
    type: str | list[str] = []
    limit: int = Field(10, ge=1)
    properties: list[_Property] = []

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Drop null fields, which clients send for options that are not set."""
        is_object = isinstance(given, dict)
        return {k: v for k, v in given.items() if v is not None} if is_object else given


class _PropertyId(BaseModel):
    id: str


class _Extension(BaseModel):
    ids: list[str] = Field(max_length=_MOST_EXTENDED)
    properties: list[_PropertyId] = Field(max_length=_LARGEST_BATCH)


async def _language(request: Request, graph: Current) -> str:
    return graph.label_language(request.path_params.get("language") or graph.main_language)


Language = Annotated[str, Depends(_language)]
_service = APIRouter(tags=["Reconciliation"])


@_service.get("/", include_in_schema=False)
@_service.get("", summary="The manifest, or the answers to `queries` or `extend`")
def get_service(
    request: Request,
    graph: Current,
    language: Language,
    queries: str | None = None,
    extend: str | None = None,
) -> dict[str, Any]:
    if queries is not None:
        batch = _parsed(dict[str, _Query], queries, "queries")
        if len(batch) > _LARGEST_BATCH:
            raise HTTPException(413, f"A batch may have {_LARGEST_BATCH} queries at most.")
        return {key: {"result": _matches(graph, x, language)} for key, x in batch.items()}
    if extend is not None:
        return _extended(graph, _parsed(_Extension, extend, "extend"), language)
    return _manifest(request, graph, language)


@_service.post("/", include_in_schema=False)
@_service.post("", summary="The answers to `queries` or `extend`")
def post_service(
    request: Request,
    graph: Current,
    language: Language,
    queries: Annotated[str | None, Form(examples=['{"q0": {"query": "fisheries"}}'])] = None,
    extend: Annotated[str | None, Form()] = None,
) -> dict[str, Any]:
    return get_service(request, graph, language, queries, extend)


@_service.get("/suggest/entity", summary="Complete a concept's name")
def suggest_entity(
    graph: Current,
    language: Language,
    prefix: str = "",
    cursor: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> dict[str, Any]:
    hits = graph.concepts_like(prefix, language, cursor + _SUGGESTED)[cursor:]
    return {"result": [_entity(graph, graph.thesaurus.numbers[x.uri], language) for x in hits]}


@_service.get("/suggest/property", summary="Complete a property's name")
@_service.get("/properties", summary="The properties that can be added as columns")
async def properties(graph: Current, prefix: str = "") -> dict[str, Any]:
    found = [{"id": x, "name": x} for x in _property_names(graph) if x.startswith(prefix.lower())]
    return {"type": "descriptor", "properties": found, "result": found}


@_service.get("/preview", summary="A concept as a small page")
def preview(request: Request, graph: Current, language: Language, id: str) -> Response:
    concept, browser = graph.concept(id, language), graph.browser
    response = PageContext(request).render(
        "preview",
        concept=browser.entry(concept, language),
        place=_entity(graph, concept, language)["description"],
        alternatives=browser.texts(concept, language, Role.ALTERNATIVE),
        notes=browser.texts(concept, language, Role.NOTE),
    )
    # OpenRefine shows it in a frame.
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'self'"
    return response


router = APIRouter()
router.include_router(_service, prefix="/reconcile")
router.include_router(_service, prefix="/reconcile/{language}", include_in_schema=False)


def _manifest(request: Request, graph: Snapshot, language: str) -> dict[str, Any]:
    here = str(request.url.replace(query="")).rstrip("/")
    return {
        "versions": ["0.2"],
        "name": f"eurovoc-kg ({language})",
        "serviceVersion": version("eurovoc-kg"),
        "identifierSpace": graph.identifier_space,
        "schemaSpace": PREFIXES["skos"],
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


def _matches(graph: Snapshot, query: _Query, language: str) -> list[dict[str, Any]]:
    limit, allowed = min(query.limit, _LARGEST_BATCH), _allowed(graph, query, language)
    found = scored_matches(graph.contents.lookup, query.query, language, limit, allowed)
    return [
        _entity(graph, x.concept, language) | {"score": x.score, "match": x.certain} for x in found
    ]


def _allowed(graph: Snapshot, query: _Query, language: str) -> Array:
    """The concepts of the types asked for, under the concepts that the properties name."""
    lookup, types = graph.contents.lookup, np.atleast_1d(query.type).tolist()
    is_open = not any(types) or not _ANY_CONCEPT.isdisjoint(types)
    kinds = [kind for kind, x in _TYPES.items() if x["id"] in types or is_open]
    allowed = np.isin(graph.thesaurus.kinds, kinds)
    for given in query.properties:
        if given.pid in _ABOVE:
            values = given.v if isinstance(given.v, list) else [given.v]
            names = (str(x.get("id", "") if isinstance(x, dict) else x) for x in values)
            found = [x for name in names for x in scored_matches(lookup, name, language, 5)]
            allowed &= graph.thesaurus.subtrees(
                x.concept for x in found if x.score == found[0].score or x.certain
            )
    return allowed


def _id(graph: Snapshot, iri: str) -> str:
    """The IRI, or another id for the concept if the IRI would break a URL.

    OpenRefine fills in {{id}} with encodeURI, which leaves #, & and + as they are.
    """
    if not _URL_DELIMITER.search(iri):
        return iri
    short = iri.removeprefix(graph.identifier_space)
    is_unique = _named(graph, short) == [graph.thesaurus.numbers[iri]]
    if is_unique and not _URL_DELIMITER.search(short):
        return short
    return _URL_DELIMITER.sub(lambda found: quote(found[0]), iri)


def _named(graph: Snapshot, id: str) -> list[int]:
    return graph.contents.lookup.candidates(id, graph.main_language)


def _entity(graph: Snapshot, concept: int, language: str) -> dict[str, Any]:
    thesaurus, path = graph.thesaurus, graph.browser.path(concept)
    return {
        "id": _id(graph, thesaurus.iris[concept]),
        "name": thesaurus.label(concept, language),
        "description": " › ".join(thesaurus.label(above, language) for above in path),
        "type": [_TYPES.get(thesaurus.kinds[concept], _TYPES[Kind.DESCRIPTOR])],
    }


def _property_names(graph: Snapshot) -> list[str]:
    translations = (f"label@{tag}" for tag in sorted(graph.languages))
    return ["iri", "notation", *_LINKS, *_TEXTS, *translations]


def _extended(graph: Snapshot, extension: _Extension, language: str) -> dict[str, Any]:
    thesaurus, names = graph.thesaurus, [wanted.id for wanted in extension.properties]
    for name in names:
        kind, _, tag = name.partition("@")
        is_translation = kind == "label" and thesaurus.has_language(tag)
        if name not in _property_names(graph) and not is_translation:
            raise not_one_of("property", name, _property_names(graph))

    def values(id: str, name: str) -> list[dict[str, str]]:
        found, (kind, _, tag) = _named(graph, id), name.partition("@")
        if len(found) != 1:
            return []
        concept, shown = found[0], tag or language
        if kind in _LINKS:
            linked = graph.browser.in_order(thesaurus.linked(_LINKS[kind], concept), language)
            return [{"id": _id(graph, x.uri), "name": x.label} for x in linked]
        if kind == "iri":
            texts = [thesaurus.iris[concept]]
        elif kind == "notation":
            texts = graph.browser.notations(concept)
        else:
            texts = graph.browser.texts(concept, shown, _TEXTS[kind])
        if kind == "label" and texts:
            texts = [thesaurus.label(concept, shown)]
        return [{"str": text} for text in texts]

    return {
        "meta": [{"id": name, "name": name} for name in names],
        "rows": {id: {name: values(id, name) for name in names} for id in extension.ids},
    }
