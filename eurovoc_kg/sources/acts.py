"""Joining the Formex files of each act, whatever their names and folders."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.reading import ActPart, Located


class _KeptPart(NamedTuple):
    order: tuple[bool, str]
    location: str
    without_text: Document
    text: int
    """Its number in the scratch file: a dump of the Official Journal does not fit in memory."""


class Acts:
    def __init__(self) -> None:
        self._parts: dict[tuple[str, str], dict[tuple[bool, str, str], _KeptPart]] = {}
        self._wrappers: list[str] = []

    def keeping_parts(self, items: Iterable[Located | ActPart]) -> Iterator[Located]:
        """Yields the items that are not parts of acts. The parts are kept for `joined`."""
        for item in items:
            if not isinstance(item, ActPart):
                yield item
            elif item.document is None:
                self._wrappers.append(item.location)
            else:
                parts = self._parts.setdefault((item.act, item.document.language), {})
                if (key := (*item.order, item.document.digest)) not in parts:  # Else it is a copy.
                    text = self._texts.append(item.document.text.encode())
                    without_text = replace(item.document, text="")
                    parts[key] = _KeptPart(item.order, item.location, without_text, text)

    def joined(self) -> Iterator[Located]:
        for parts in self._parts.values():
            ordered = sorted(parts.values(), key=lambda part: part.order)
            text = "\n".join(self._texts[part.text].decode() for part in ordered)
            yield ordered[0].location, replace(ordered[0].without_text, text=text)
        if not self._parts:
            for location in self._wrappers:
                yield LeftOut(location, "it only lists an act's Formex files; give their folder")

    @cached_property
    def _texts(self) -> Scratch:
        return Scratch()
