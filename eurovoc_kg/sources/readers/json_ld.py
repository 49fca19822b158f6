"""JSON-LD whose remote contexts are never fetched: their keys are taken by their names."""

import re
from typing import Any

from eurovoc_kg.sources.rdf_terms import NAMESPACES, UNKNOWN

_SCHEMA = re.compile(r"(https?://)?(www\.)?schema\.org(/.*)?")
_LANGUAGE = re.compile(r"(?!id$|uri$|url$)[a-z]{2,3}(-\w+)*")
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
    if is_unknown and _is_language_map(value):
        return [{"@value": text, "@language": tag} for tag, text in value.items()]
    own = {}
    if "@context" in value:
        given = value["@context"] if isinstance(value["@context"], list) else [value["@context"]]
        remote = [x.get("@import") if isinstance(x, dict) else x for x in given]
        remote = [x for x in remote if isinstance(x, str)]
        local = [_local(x) for x in given if not isinstance(x, str)]
        is_schema = all(map(_SCHEMA.fullmatch, remote))
        stand_in = {**_STAND_IN, "@vocab": NAMESPACES["schema"] if is_schema else UNKNOWN}
        own["@context"] = [stand_in, *local] if remote else local
        is_unknown |= not is_schema
    return own | {key: self_contained(x, is_unknown) for key, x in value.items() if key not in own}


def _local(context: Any) -> Any:
    """A context without the remote ones that it imports, or that its terms have."""
    if not isinstance(context, dict):
        return context
    return {
        key: _local(value)
        for key, value in context.items()
        if key != "@import" and (key != "@context" or isinstance(value, dict))
    }


def _is_language_map(value: dict[str, Any]) -> bool:
    return all(_LANGUAGE.fullmatch(tag) and isinstance(x, str) for tag, x in value.items())
