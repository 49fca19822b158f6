"""A map as one HTML file, with its data, style and script inside."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from eurovoc_kg.maps.data import DocumentMap, PlaceMap
from eurovoc_kg.profile.place_names import geonames_countries

_ASSETS = Path(__file__).parent / "assets"
_LONGEST_TITLE = 200


def page(map: DocumentMap | PlaceMap) -> str:
    data: dict[str, Any]
    if isinstance(map, DocumentMap):
        title, script = "Document map", "documents.js"
        points = [x._replace(title=_shortened(x.title)) for x in map.points]
        data = {"points": points, "clusters": [asdict(cluster) for cluster in map.clusters]}
    else:
        title, script = "Places mentioned", "places.js"
        data = {**asdict(map), "outlines": outlines()}
    return Template(_asset("map.html")).substitute(
        title=title,
        style=_asset("map.css"),
        script=_asset("view.js") + _asset(script),
        # With no "<" left, a title cannot end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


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
