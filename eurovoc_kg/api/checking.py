"""Checking the thesaurus."""

from dataclasses import dataclass

from eurovoc_kg.api.querying import Querying
from eurovoc_kg.steps.check import CHECKS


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
