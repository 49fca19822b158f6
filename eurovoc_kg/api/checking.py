"""Checking the thesaurus, and the layers that we wrote."""

from dataclasses import dataclass

from eurovoc_kg.api.querying import Querying
from eurovoc_kg.steps.checks import CHECKS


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
    """The gravest first."""

    @property
    def errors(self) -> list[Finding]:
        """Breaches of the SKOS integrity conditions, and cycles."""
        return [finding for finding in self.findings if finding.severity == "error"]


class Checking(Querying):
    def check(self) -> Checked:
        """Test the thesaurus, and write the findings to the `checks` layer."""
        self._reading().require("structure")
        self._refresh([CHECKS], {})
        return Checked([Finding(*row.values()) for row in self.query("findings")])

    def validate(self) -> list[Finding]:
        """Test our own layers against the SHACL shapes and the ontology. Any finding is an error.

        What needs the `check` extra or Java is left out where those are missing, with a warning.
        """
        from eurovoc_kg.validation.layers import validate

        violations, contradictions = validate(self._reading().state)
        return [
            *(Finding("error", "shape", x.node, other=x.path, detail=str(x)) for x in violations),
            *(Finding("error", "consistency", detail=text) for text in contradictions),
        ]
