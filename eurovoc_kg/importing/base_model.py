"""The `base` layer: an exported model that a workspace builds on, and its thesaurus as SKOS."""

import logging
from collections.abc import Iterator
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

import numpy as np
from pyoxigraph import Literal, NamedNode

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.base.settings import Method
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import expanded
from eurovoc_kg.graph.objects import ARCHIVE
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import terms_of
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.indexing.local.model import additions, without_works
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.model_file import ModelFile, write_model
from eurovoc_kg.sources.downloads import standard_model_file
from eurovoc_kg.steps.house_rules import BASE, HOUSE_RULES, base_file, rules_layer
from eurovoc_kg.steps.model import MODEL, base_model, model_triples
from eurovoc_kg.thesaurus.thesaurus import Kind, Role, Thesaurus

logger = logging.getLogger(__name__)

STANDARD = "standard"
_OLD = timedelta(days=365)
_SHARED_CONCEPTS = 0.5
_CLASSES = {
    Kind.DESCRIPTOR: ["skos:Concept"],
    Kind.OBSOLETE: ["skos:Concept"],
    Kind.MICROTHESAURUS: ["skos:ConceptScheme", "evs:MicroThesaurus"],
    Kind.DOMAIN: ["skos:Concept", "evs:Domain"],
}
_LINKS = {
    "broader": "skos:broader",
    "related": "skos:related",
    "successors": "dct:isReplacedBy",
    "microthesauri": "skos:inScheme",
}
_TEXTS = {
    Role.PREFERRED: "skos:prefLabel",
    Role.ALTERNATIVE: "skos:altLabel",
    Role.HIDDEN: "skos:hiddenLabel",
    Role.NOTE: "skos:scopeNote",
}


def model_path(written: str | Path, by_default: bool = False) -> str | Path:
    """The file that "standard" stands for, or else the path as it is."""
    if not by_default and (str(written) != STANDARD or Path(written).is_file()):
        return written
    if (file := standard_model_file()).is_file():
        return file
    if by_default:
        raise InputError(
            "There is no workspace in kg, and no standard model. Run `eurovoc-kg setup` once to "
            "make that model, or name a workspace with -w."
        )
    raise InputError("There is no standard model yet. Run `eurovoc-kg setup` once to make it.")


def note_age(model: Model, file: str | Path) -> None:
    newest = model.training.newest
    limit = (date.today() - _OLD).isoformat()
    if newest and newest < limit[: len(newest)]:
        remedy = (
            " `eurovoc-kg setup` brings it up to date." if file == standard_model_file() else ""
        )
        logger.info("The model's newest document is from %s, over a year ago.%s", newest, remedy)


def put_base(draft: Draft, file: Path) -> None:
    """Keep a copy of the model, so that nothing that happens to `file` changes the workspace."""
    name = draft.objects.put_content(file.read_bytes(), ARCHIVE)
    if BASE in draft.layers and draft.layers[BASE].files["model"] == name:
        return
    model = ModelFile(file).model()
    if model.method != Method.ENSEMBLE:
        raise InputError(f"{file} has no ensemble, which a base needs. Train it without --indexer.")
    note_age(model, file)
    _put(draft, model, name)


def drop_unrelated_base(draft: Draft) -> None:
    """A base serves another release of its thesaurus, and no other vocabulary."""
    if BASE not in draft.layers:
        return
    segments = draft.layers["thesaurus"].segments
    described = {terms_of(line)[0] for x in segments for line in draft.objects.lines(x.file)}
    known = [f"<{iri}>" in described for iri in base_file(draft).thesaurus.iris]
    if sum(known) >= _SHARED_CONCEPTS * len(known):
        logger.info("The base model stays, and is mapped to this thesaurus.")
        return
    logger.warning("The base model is dropped, as this thesaurus lacks most of its concepts.")
    for name in (BASE, MODEL.layer, HOUSE_RULES.layer):
        draft.layers.pop(name, None)


def forget_in_base(draft: Draft) -> None:
    """Take removed documents out of a local layer that came with the base."""
    if not draft.removed or BASE not in draft.layers:
        return
    works, model = {work for work, _ in draft.removed}, base_model(Contents(draft))
    if seen := sorted(works.intersection(work for work, _, _ in model.training.keys)):
        logger.warning(
            "The base model was itself trained on %s. Only loading another base changes that.",
            first_few(seen),
        )
    layer, _ = additions(model)
    if layer and not works.isdisjoint(work for work, _, _ in layer.examples.keys):
        model, content = without_works(base_file(draft).model(), works), BytesIO()
        write_model(content, model)
        _put(draft, model, draft.objects.put_content(content.getvalue(), ARCHIVE))


def _put(draft: Draft, model: Model, name: str) -> None:
    description = draft.objects.put_triples(model_triples(draft.mint("model", BASE), model))
    draft.put(BASE, Recipe(1), [description], {"model": name})
    draft.layers.pop(MODEL.layer, None)
    if additions(model)[1] or HOUSE_RULES.layer in draft.layers:
        draft.put(HOUSE_RULES.layer, HOUSE_RULES.recipe(draft), *rules_layer(Contents(draft)))


def skos_lines(thesaurus: Thesaurus, mint: Minter) -> Iterator[str]:
    """N-Triples from which the `structure` step makes this very thesaurus again."""
    names = {*_LINKS.values(), *_TEXTS.values(), *(x for own in _CLASSES.values() for x in own)}
    names |= {"rdf:type", "skos:notation", "skos:topConceptOf", "euvoc:domain", "owl:deprecated"}
    terms = {name: f"<{expanded(name)}>" for name in names}
    nodes, scheme = [str(NamedNode(iri)) for iri in thesaurus.iris], str(mint("thesaurus"))

    def statements() -> Iterator[tuple[str, str, str | Literal]]:
        yield scheme, "rdf:type", terms["skos:ConceptScheme"]
        for concept, (node, kind) in enumerate(zip(nodes, thesaurus.kinds.tolist(), strict=True)):
            yield from ((node, "rdf:type", terms[name]) for name in _CLASSES[kind])
            for name, predicate in _LINKS.items():
                yield from ((node, predicate, nodes[x]) for x in thesaurus.linked(name, concept))
            if kind <= Kind.OBSOLETE:
                yield node, "skos:inScheme", scheme
            if kind == Kind.OBSOLETE:
                yield node, "owl:deprecated", Literal(True)
            if concept in thesaurus.linked("top_terms", concept):
                own = [nodes[x] for x in thesaurus.linked("microthesauri", concept)]
                yield from ((node, "skos:topConceptOf", x) for x in own or [scheme])
        for microthesaurus, domain in _domains(thesaurus):
            yield nodes[microthesaurus], "euvoc:domain", nodes[domain]
        yield from ((nodes[x], "skos:notation", Literal(code)) for x, code in thesaurus.codes)
        members = thesaurus.members()
        for tag in thesaurus.tags:
            for concept, role, text in members[f"texts/{tag}"]:
                yield nodes[concept], _TEXTS[role], Literal(text, language=tag or None)

    return (f"{node} {terms[predicate]} {value!s} .\n" for node, predicate, value in statements())


def _domains(thesaurus: Thesaurus) -> Iterator[tuple[int, int]]:
    """Each microthesaurus with the domain that all of its descriptors are in."""
    inside = thesaurus.links("microthesauri").T.tocsr()
    shared = (inside @ thesaurus.links("domains")).tocsr()
    rows = m.cell_rows(shared)
    whole = shared.data == np.diff(inside.indptr)[rows]
    return zip(rows[whole].tolist(), shared.indices[whole].tolist(), strict=True)
