"""A collection as maps."""

from pathlib import Path

from eurovoc_kg.api.resources import Resourceful
from eurovoc_kg.errors import InputError
from eurovoc_kg.maps.data import DocumentMap, PlaceMap
from eurovoc_kg.maps.page import write_page
from eurovoc_kg.maps.places import mapped_places
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.maps import current_map, put_map, stored_map

_MOST_CLUSTERS = 500


class Mapmaking(Resourceful):
    def document_map(
        self, *, clusters: int | None = None, label_language: str | None = None
    ) -> DocumentMap:
        """Every document's place and cluster. The `map` layer is written if it is not current."""
        shown = self.label_language(label_language) if label_language else "en"
        if clusters is not None and not 0 <= clusters <= _MOST_CLUSTERS:
            raise InputError(f"clusters must be from 1 to {_MOST_CLUSTERS}, or 0 for the default.")
        while True:
            resources = self._resources()
            is_current, wanted = current_map(resources.inputs.state, clusters)
            if is_current:
                return stored_map(resources.inputs, resources.titles, shown)
            del resources
            with self._writing() as (draft, _):
                pipeline.refresh(draft, ())
                put_map(draft, wanted)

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
