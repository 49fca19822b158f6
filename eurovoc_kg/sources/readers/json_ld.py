"""JSON-LD whose remote contexts are never fetched: their keys are taken by their names."""

import re
from typing import Any

from eurovoc_kg.sources.rdf_terms import CONTENT, NAMESPACES, UNKNOWN, field_of

_SCHEMA = re.compile(r"(https?://)?(www\.)?schema\.org(/.*)?")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-\w+)*")
_STAND_IN = {**NAMESPACES, "id": "@id", "type": "@type"}


def is_json_ld(value: Any) -> bool:
    """Whether it has a context or a graph, or is in expanded form."""
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and (
        "@context" in first
        or "@graph" in first
        or (("@id" in first or "@type" in first) and any("://" in key for key in first))
    )


def self_contained(value: Any, is_unknown: bool = False) -> Any:
    """The value with a stand-in for each remote context."""
    if isinstance(value, list):
        return [self_contained(item, is_unknown) for item in value]
    if not isinstance(value, dict) or "@value" in value:
        return value
    own: dict[str, Any] = {}
    if "@context" in value:
        given = value["@context"] if isinstance(value["@context"], list) else [value["@context"]]
        named = (x.get("@import") if isinstance(x, dict) else x for x in given)
        remote = [x for x in named if isinstance(x, str)]
        local = [_local(x) for x in given if not isinstance(x, str)]
        is_schema = all(map(_SCHEMA.fullmatch, remote))
        stand_in = {**_STAND_IN, "@vocab": NAMESPACES["schema"] if is_schema else UNKNOWN}
        own["@context"] = [stand_in, *local] if remote else local
        is_unknown |= not is_schema
    for key in (key for key in value if key != "@context"):
        texts = _by_language(key, value[key]) if is_unknown else []
        own[key] = texts or self_contained(value[key], is_unknown)
    return own


def _local(context: Any) -> Any:
    """A context without the remote ones that it imports, or that its terms have."""
    if not isinstance(context, dict):
        return context
    return {
        key: _local(value)
        for key, value in context.items()
        if key != "@import" and (key != "@context" or isinstance(value, dict))
    }


def _by_language(key: str, value: Any) -> list[dict[str, str]]:
    """The values of a title or text such as {"en": ..., "fr": ...}, as a context would have it."""
    field, _ = field_of(UNKNOWN + key) or ("", 0)
    if field not in CONTENT or not isinstance(value, dict):
        return []
    return [
        {"@value": text, "@language": tag}
        for tag, texts in value.items()
        for text in (texts if isinstance(texts, list) else [texts])
        if _LANGUAGE.fullmatch(tag) and isinstance(text, str)
    ]
