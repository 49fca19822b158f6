"""A collection as maps."""

from pathlib import Path

from eurovoc_kg.api.resources import Resourceful
from eurovoc_kg.maps.data import DocumentMap, PlaceMap
from eurovoc_kg.maps.page import write_page
from eurovoc_kg.maps.places import mapped_places
from eurovoc_kg.steps.map import MAP, is_map_current, stored_map


class Mapmaking(Resourceful):
    def document_map(
        self, *, clusters: int | None = None, label_language: str | None = None
    ) -> DocumentMap:
        """Every document's place and cluster. The `map` layer is written if it is not current."""
        shown = self.label_language(label_language) if label_language else "en"
        while True:
            resources = self._resources()
            state = resources.inputs.state
            if is_map_current(state) and clusters in (None, state.settings.clusters):
                return stored_map(resources.inputs, resources.titles, shown)
            del resources, state
            self._refresh([MAP], {"clusters": clusters})

    def place_map(self, *, label_language: str | None = None) -> PlaceMap:
        """The countries and cities that the documents mention."""
        shown = self.label_language(label_language) if label_language else "en"
        self._reading().require("documents")
        resources = self._resources(indexed=True)
        entries, titles = list(resources.inputs.texts.entries()), resources.titles
        places = mapped_places(
            resources.index.places, lambda row: (*entries[row].key, titles[row]), shown
        )
        return PlaceMap(places, len(entries))

    def write_map(self, map: DocumentMap | PlaceMap, file: str | Path) -> None:
        """One HTML file that needs no network. It holds the documents' ids and titles."""
        write_page(map, Path(file).expanduser())
