"""An exported model: one zip with the model, its thesaurus, and what a house has added."""

from functools import cached_property
from pathlib import Path
from typing import IO
from zipfile import ZipFile, is_zipfile

from eurovoc_kg.base.archive import Archive, prefixed, write_archive
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.indexing.local.layer import LocalLayer
from eurovoc_kg.indexing.local.model import HouseModel, additions
from eurovoc_kg.indexing.local.rules import HouseRule
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


def is_model_file(file: Path) -> bool:
    return is_zipfile(file) and _has(file, "model/about.json")


def write_model(output: IO[bytes], model: Model) -> None:
    layer, rules = additions(model)
    members = prefixed("model", model.members()) | prefixed("thesaurus", model.thesaurus.members())
    if layer:
        members |= prefixed("local", layer.members(model.thesaurus))
    if rules:  # Without who made them, as the file may be passed on.
        members["rules"] = [(rule.concept, rule.term, rule.language) for rule in rules]
    write_archive(output, members)


class ModelFile:
    def __init__(self, file: Path, on_damage: Exception | None = None) -> None:
        damage = InputError(f"{file} is missing, or not a complete model from `export-model`.")
        self._archive = Archive(file, on_damage or damage)
        self.model_archive = self._archive.under("model")
        self._has_layer = _has(file, "local/keys.json")
        listed = self._archive["rules"] if _has(file, "rules.json") else []
        self.rules = [HouseRule(*rule) for rule in listed]

    @cached_property
    def thesaurus(self) -> Thesaurus:
        return Thesaurus(self._archive.under("thesaurus"))

    def model(self, thesaurus: Thesaurus | None = None) -> Model:
        """The model, mapped to `thesaurus` or else with its own."""
        thesaurus = thesaurus or self.thesaurus
        base = Model.load(self.model_archive, thesaurus)
        layer = (
            LocalLayer.load(self._archive.under("local"), thesaurus) if self._has_layer else None
        )
        return HouseModel.of(base, layer, self.rules) if layer or self.rules else base


def _has(file: Path, name: str) -> bool:
    with ZipFile(file) as archive:
        return name in archive.NameToInfo
