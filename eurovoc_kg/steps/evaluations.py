"""The `evaluations` layer: every evaluation that was run, as DQV measurements."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.evaluation.evaluator import Evaluation
from eurovoc_kg.graph.manifest import Digests, Recipe, Segment
from eurovoc_kg.graph.namespaces import DQV, EKG, RDFS
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import below, describe, short_hash
from eurovoc_kg.steps.step import Step

_METRICS = {
    "precision": EKG.precision,
    "recall": EKG.recall,
    "f1": EKG.f1,
    "rp": EKG.rPrecision,
    "ndcg": EKG.ndcg,
    "micro-precision": EKG.microPrecision,
    "micro-recall": EKG.microRecall,
    "micro-f1": EKG.microF1,
    "hit-rate": EKG.hitRate,
    "chance": EKG.chanceRate,
    "kappa": EKG.kappa,
    "calibration-error": EKG.calibrationError,
}
_LAYER = "evaluations"
_REVISION = 2


def put_evaluation(draft: Draft, evaluation: Evaluation, label: str, made_from: Digests) -> None:
    """Add to the earlier evaluations. One with the same label and figures is there only once."""
    node = draft.mint("evaluation", short_hash(label, evaluation))
    segment = draft.objects.put_triples(_triples(node, evaluation, label))
    held, recipe = draft.layers.get(_LAYER), Recipe(_REVISION, inputs=made_from)
    earlier, files, parts = (held.segments, held.files, held.parts) if held else ([], {}, {})
    if not (held and held.recipe == recipe and parts.get(segment.file) == made_from):
        segments = dict.fromkeys([*earlier, segment])
        draft.put(_LAYER, recipe, segments, files, {**parts, segment.file: made_from})


def _mark_stale(draft: Draft) -> None:
    """Write `ekg:stale` for each evaluation whose inputs have changed since it was run."""
    held = draft.layers[_LAYER]
    evaluations = [x for x in held.segments if x.file != held.files.get("marks")]

    def mark(segment: Segment) -> Iterator[Triple]:
        made_from = held.parts.get(segment.file)
        changes = draft.changes_since(made_from) if made_from else ["made by an earlier release"]
        node = next(draft.objects.quads(segment)).subject
        return describe(cast(NamedNode, node), None, (EKG.stale, ", ".join(changes)))

    marks = draft.objects.put_triples(triple for x in evaluations for triple in mark(x))
    segments, files = evaluations, {}
    if marks.triples:
        segments, files = [*evaluations, marks], {"marks": marks.file}
    draft.layers[_LAYER] = replace(held, segments=segments, files=files)


def _triples(node: NamedNode, evaluation: Evaluation, label: str) -> Iterator[Triple]:
    yield from describe(node, EKG.Evaluation, (RDFS.label, label), (EKG.method, evaluation.method))
    for number, found in enumerate(evaluation.measurements):
        yield from describe(
            below(node, "measurement", number),
            DQV.QualityMeasurement,
            (DQV.computedOn, node),
            (DQV.isMeasurementOf, _METRICS[found.metric]),
            (DQV.value, found.value),
            (EKG.subset, found.subset),
            (EKG.rank, found.rank),
            (EKG.match, found.match),
            (EKG.documentCount, found.documents),
        )


EVALUATIONS = Step(_LAYER, None, revision=_REVISION, command="evaluate", after_write=_mark_stale)
