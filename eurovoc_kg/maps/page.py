"""A map as HTML: part of a page, or one file with its style and script inside."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.maps.data import DocumentMap, PlaceMap
from eurovoc_kg.profile.place_names import cities, countries, country_names, geonames_countries
from eurovoc_kg.text.languages import EU_LANGUAGES

_ASSETS = Path(__file__).parent / "assets"
_TITLES = {DocumentMap: "Document map", PlaceMap: "Places mentioned"}
_LONGEST_TITLE = 200


def page(map: DocumentMap | PlaceMap) -> str:
    script = "documents.js" if isinstance(map, DocumentMap) else "places.js"
    return Template(_asset("file.html")).substitute(
        title=_TITLES[type(map)],
        style=_asset("map.css"),
        script=_asset("view.js") + _asset(script),
        map=markup(map, is_served=False),
    )


def markup(map: DocumentMap | PlaceMap, is_served: bool) -> str:
    """The map's elements and data. If it `is_served`, it links to the workbench's pages."""
    data = _documents(map) if isinstance(map, DocumentMap) else _places(map)
    written = json.dumps(data | {"is_served": is_served}, ensure_ascii=False, separators=(",", ":"))
    # With no "<" left, a title cannot end the element that holds it.
    return Template(_asset("map.html")).substitute(
        title=_TITLES[type(map)], data=written.replace("<", "\\u003c")
    )


def _documents(map: DocumentMap) -> dict[str, Any]:
    points = [x._replace(title=_shortened(x.title)) for x in map.points]
    return {"points": points, "clusters": [asdict(cluster) for cluster in map.clusters]}


def _places(map: PlaceMap) -> dict[str, Any]:
    """Each document is written once, and a place has the numbers of its own."""
    rows: dict[tuple[str, str, str], int] = {}
    places = [
        {name: value for name, value in vars(place).items() if name != "examples"}
        | {"rows": [rows.setdefault(x, len(rows)) for x in map.mentioned_in[place.uri]]}
        | {"names": _other_names().get(place.uri, [])}
        for place in map.places
    ]
    entries = [(id, language, _shortened(title)) for id, language, title in rows]
    return {
        "places": places,
        "entries": entries,
        "documents": map.documents,
        "outlines": outlines(),
    }


@cache
def _other_names() -> dict[str, list[str]]:
    """By a place's IRI, the names under which a search finds it."""
    named = (x for language in ("en", *EU_LANGUAGES) for x in country_names(language))
    states = grouped(dict.fromkeys((countries()[code].uri, name) for name, code in named))
    return states | {city.uri: others for city, others in cities().items()}


@cache
def outlines() -> list[tuple[str, list[list[float]]]]:
    """Each country's ISO code (or an empty string) and outline, in longitudes and latitudes."""
    atlas = json.loads(_asset("countries-110m.json"))
    scale, shift = atlas["transform"]["scale"], atlas["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in atlas["arcs"]]
    codes = {f"{x['isonumeric']:03}": code for code, x in geonames_countries().items()}

    def rings(shape: dict[str, Any]) -> Iterator[list[list[float]]]:
        for polygon in shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]:
            ring = np.vstack([arcs[n] if n >= 0 else arcs[~n][::-1] for n in polygon[0]])
            # Russia and Fiji cross the date line.
            ring[:, 0] = np.unwrap(ring[:, 0], period=360)
            ring[:, 0] += 360 * (ring[:, 0].mean() < -180)
            yield ring.round(2).tolist()

    shapes = atlas["objects"]["countries"]["geometries"]
    found = [(codes.get(x.get("id", ""), ""), ring) for x in shapes for ring in rings(x)]
    # The largest first, so that Lesotho is drawn over South Africa.
    return sorted((x for x in found if x[0] != "AQ"), key=lambda x: -len(x[1]))


def _shortened(title: str) -> str:
    return title if len(title) <= _LONGEST_TITLE else f"{title[:_LONGEST_TITLE]}…"


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")
