"""The status of the layers, and checks of the thesaurus and of our own triples."""

from dataclasses import dataclass

from eurovoc_kg.graph.state import State
from eurovoc_kg.steps.attached import PREFIX
from eurovoc_kg.steps.pipeline import staleness


@dataclass(frozen=True)
class LayerStatus:
    layer: str
    triples: int
    stale: str
    """Why the layer is out of date; empty if it is not."""


@dataclass(frozen=True)
class Finding:
    severity: str
    """error, warning or note."""
    check: str
    concept: str | None = None
    label: str | None = None
    other: str | None = None
    other_label: str | None = None
    detail: str | None = None


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    """The most severe first."""

    @property
    def errors(self) -> list[Finding]:
        """Breaches of the SKOS integrity conditions, and cycles."""
        return [finding for finding in self.findings if finding.severity == "error"]


def status(state: State) -> list[LayerStatus]:
    sizes = {name: sum(s.triples for s in x.all_segments) for name, x in state.layers.items()}
    damaged = set(filter(state.is_damaged, sizes))
    return [
        LayerStatus(x, sizes.get(x, 0), "damaged" if x in damaged else staleness(state, x))
        for x in dict.fromkeys([*sizes, *sorted(state.withheld)])
    ]


def validate(state: State) -> list[Finding]:
    from eurovoc_kg.validation.layers import validate_layers

    ours = [name for name in state.layers if not name.startswith(("thesaurus", PREFIX))]
    violations, contradictions = validate_layers(state, ours)
    return [
        *(Finding("error", "shape", x.node, other=x.path, detail=str(x)) for x in violations),
        *(Finding("error", "consistency", detail=text) for text in contradictions),
    ]
