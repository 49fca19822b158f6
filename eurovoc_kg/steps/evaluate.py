"""The `evaluations` layer: every evaluation that was run, as DQV measurements."""

from collections.abc import Iterator

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.evaluation.report import Measurement
from eurovoc_kg.evaluation.trials import Evaluation
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import DQV, EKG, RDFS
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import below, describe, short_hash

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


def put_evaluation(draft: Draft, evaluation: Evaluation, label: str) -> None:
    """Add to the earlier evaluations. One with the same label and figures is there only once."""
    node = draft.mint("evaluation", short_hash(label, evaluation))
    segment = draft.objects.put_triples(_triples(node, evaluation, label))
    earlier = draft.layers["evaluations"].segments if "evaluations" in draft.layers else []
    if segment not in earlier:
        draft.put("evaluations", Recipe(1), [*earlier, segment])


def _triples(node: NamedNode, evaluation: Evaluation, label: str) -> Iterator[Triple]:
    yield from describe(node, EKG.Evaluation, (RDFS.label, label), (EKG.method, evaluation.method))
    for number, measurement in enumerate(evaluation.measurements):
        yield from _measurement(below(node, "measurement", number), node, measurement)


def _measurement(node: NamedNode, evaluation: NamedNode, found: Measurement) -> Iterator[Triple]:
    return describe(
        node,
        DQV.QualityMeasurement,
        (DQV.computedOn, evaluation),
        (DQV.isMeasurementOf, _METRICS[found.metric]),
        (DQV.value, found.value),
        (EKG.subset, found.subset),
        (EKG.rank, found.rank),
        (EKG.match, found.match),
        (EKG.documentCount, found.documents),
    )
