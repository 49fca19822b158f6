"""The `model` layer: an indexer trained on the documents that have descriptors.

Reviewers' verdicts correct those descriptors first. Over a base, only a local layer is learnt.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.edits.review_entries import AREA
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Digests, Recipe
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.indexing.local.layer import LocalLayer
from eurovoc_kg.indexing.local.model import HouseModel, additions, with_local_layer
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.indexing.model import WORD_LIBRARIES, Model
from eurovoc_kg.indexing.parts import PARTS
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.steps.house_rules import BASE, HOUSE_RULES, base_file, stored_rules
from eurovoc_kg.steps.reviews import reviewed_subjects
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.text.label_vectors import LabelVectors

logger = logging.getLogger(__name__)

_PART_NAMES = " ".join(part.name for part in PARTS)
_SET_BY_THE_BASE = ("indexer", "formula", "encoder")
# The base that was used last, by the digests of its files. Opening one takes far longer than
# learning one more document.
_open_base: dict[tuple[str, ...], Model] = {}


def has_model(state: State) -> bool:
    return MODEL.layer in state.layers or BASE in state.layers


def model_digests(state: State) -> Digests:
    """Of the layers that make up `stored_model`."""
    optional = (name for name in (BASE, HOUSE_RULES.layer) if name in state.layers)
    return state.digests("structure", MODEL.layer, *optional)


def base_model(contents: Contents) -> Model:
    key = tuple(contents.state.digests(BASE, "structure").values())
    if not (model := _open_base.get(key)):
        _open_base.clear()
        model = _open_base[key] = base_file(contents.state).model(contents.thesaurus)
    return model


def trained_model(contents: Contents, folder: Path | None = None) -> Model:
    """A model of the workspace's documents. Their counts wait on disk, in `folder`."""
    documents, subjects = contents.texts.documents, reviewed_subjects(contents)
    if BASE not in contents.state.layers:
        return train_model(documents, subjects, contents.thesaurus, contents.state.settings, folder)
    held = contents.state.layers.get(MODEL.layer)
    same = held and contents.state.digests(BASE, "structure").items() <= held.recipe.inputs.items()
    layer = _local_layer(contents) if same else None
    earlier = layer.examples if layer else None
    return with_local_layer(base_model(contents), documents, subjects, earlier)


@cached
def stored_model(contents: Contents) -> Model:
    """The workspace's model, with the house's rules. Until `train` has run, a base stands alone."""
    state = contents.state
    if BASE not in state.layers or MODEL.layer in state.withheld:
        archive = contents.objects.archive(MODEL.stored(state).files["model"])
        return with_rules(contents, Model.load(archive, contents.thesaurus))
    base = base_model(contents)
    return HouseModel.of(base, _local_layer(contents) or additions(base)[0], stored_rules(state))


@cached
def stored_label_vectors(contents: Contents) -> LabelVectors | None:
    """None if the workspace has no model with an encoder. The rest of the model is not read."""
    archive = _stored_meaning(contents.state)
    return LabelVectors.load(archive, contents.thesaurus) if archive else None


def encoder_parameter(state: State) -> dict[str, str]:
    """For the recipe of a layer that uses the encoder; empty without one."""
    try:
        archive = _stored_meaning(state)
        return {"encoder": archive["encoder"][1]} if archive else {}
    except EurovocKgError:  # `status` must still be able to name a damaged model.
        return {}


def _stored_meaning(state: State) -> Archive | None:
    if BASE in state.layers:
        model = base_file(state).model_archive
    elif (own := state.layers.get(MODEL.layer)) and "model" in own.files:
        model = state.objects.archive(own.files["model"])
    else:
        return None
    has_encoder = Meaning.name in model["about"].get("parts", ())
    return model.under(f"parts/{Meaning.name}") if has_encoder else None


def with_rules(contents: Contents, model: Model) -> Model:
    """The model with the workspace's synonyms and bans, in place of any that it has."""
    (layer, own), rules = additions(model), stored_rules(contents.state)
    return HouseModel.of(model, layer, rules) if own or rules else model


def due_after_load(draft: Draft) -> list[Step]:
    """A local layer is learnt again as soon as its base or its thesaurus is replaced."""
    sources = (BASE, "thesaurus")
    is_new = BASE in draft.layers and draft.digests(*sources) != draft.published.digests(*sources)
    return [MODEL] if is_new and "documents" in draft.layers else []


def model_triples(node: NamedNode, model: Model) -> Iterator[Triple]:
    """The description of a model, without its local layer."""
    encoder = model.meaning.encoder if model.meaning else None
    return describe(
        node,
        EKG.Model,
        (EKG.trainingDocuments, len(model.training.keys)),
        (EKG.newestDocument, model.training.newest),
        (EKG.encoder, encoder.name if encoder else None),
        (EKG.encoderRevision, encoder.revision if encoder else None),
    )


def _local_layer(contents: Contents) -> LocalLayer | None:
    held = contents.state.layers.get(MODEL.layer)
    if not held or "local" not in held.files:
        return None
    return LocalLayer.load(contents.objects.archive(held.files["local"]), contents.thesaurus)


def _train(contents: Contents) -> Output:
    model, objects = trained_model(contents, contents.state.root), contents.objects
    node = contents.mint("model", "own")
    if BASE not in contents.state.layers:
        stored = {"model": objects.put_archive(model.members())}
        return Output([objects.put_triples(model_triples(node, model))], stored)
    layer, _ = additions(model)
    triples = describe(
        node,
        EKG.Model,
        (EKG.baseModel, contents.mint("model", BASE)),
        (EKG.trainingDocuments, len(layer.examples) if layer else 0),
    )
    stored = {"local": objects.put_archive(layer.members(model.thesaurus))} if layer else {}
    return Output([objects.put_triples(triples)], stored)


def _learnt_from(contents: Contents, removed: set[tuple[str, str]]) -> bool:
    files, seen = contents.state.layers[MODEL.layer].files, set()
    if "model" in files:
        stored = contents.objects.archive(files["model"])
        seen = {work for work, _, _ in stored["training/keys"]}.union(stored["training/translated"])
    elif "local" in files:
        seen = {work for work, _, _ in contents.objects.archive(files["local"])["keys"]}
    return any(work in seen for work, _ in removed)


def _check_settings(draft: Draft, contents: Contents) -> None:
    for name in _SET_BY_THE_BASE if BASE in draft.layers else ():
        if getattr(draft.settings, name) != getattr(draft.manifest.settings, name):
            raise InputError(
                f"This workspace has a base model, which settles the {name}. Leave out --{name}, "
                "or load another base."
            )


class _ModelStep(Step):
    def recipe(self, state: State) -> Recipe:
        recipe = super().recipe(state)
        if BASE in state.layers:  # A local layer depends on no setting.
            journal = {x: value for x, value in recipe.parameters.items() if x == "journal"}
            return replace(recipe, parameters=journal)
        # Only if it is set, so that models from before there were encoders stay current.
        encoder = {"encoder": state.settings.encoder} if state.settings.encoder else {}
        return replace(recipe, parameters=recipe.parameters | encoder)


MODEL = _ModelStep(
    "model",
    _train,
    ("structure", "documents", "subjects"),
    optional=(BASE,),
    settings=("seed", "indexer", "formula"),
    constants=lambda: {x: version(x) for x in WORD_LIBRARIES} | {"parts": _PART_NAMES},
    journal=AREA,
    command="train",
    learnt_from=_learnt_from,
    words_in_triples=True,  # So that no description outlasts a withheld model.
    prepare=_check_settings,
)
