"""Validates layers, and returns what is wrong with them. It stores nothing."""

import logging
import shutil
from importlib.util import find_spec

from eurovoc_kg import progress
from eurovoc_kg.graph.state import State
from eurovoc_kg.validation.consistency import contradictions
from eurovoc_kg.validation.sampling import sample_nodes
from eurovoc_kg.validation.shapes import (
    Violation,
    enumerated_in,
    ontology_graph,
    shapes_of,
    violations,
)

logger = logging.getLogger(__name__)


def validate_layers(state: State, names: list[str]) -> tuple[list[Violation], list[str]]:
    """Violations of the shapes, and contradictions of the ontology."""
    if not (find_spec("pyshacl") and find_spec("owlready2")):
        logger.warning("The layers were not validated. Run `pip install pyshacl owlready2`.")
        return [], []
    files = [segment.file for name in names for segment in state.layers[name].all_segments]
    with progress.task("Validating the layers"):
        terms = ontology_graph()
        shapes = shapes_of(terms)
        sample = sample_nodes(lambda: map(state.objects.lines, files), enumerated_in(shapes))
        found = sorted(set(violations(sample, shapes)))
        if not shutil.which("java"):
            logger.warning("The ontology's consistency was not tested. Install Java for that.")
            return found, []
        return found, contradictions(terms, sample.n_triples)
