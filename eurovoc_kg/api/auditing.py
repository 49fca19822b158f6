"""Auditing the thesaurus, and acting on the audit."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.querying import Querying
from eurovoc_kg.atomic import replacing
from eurovoc_kg.audit.experiment import Learnability, compare_labellings
from eurovoc_kg.errors import InputError
from eurovoc_kg.evaluation.report import Measurement
from eurovoc_kg.evaluation.trials import Evaluation
from eurovoc_kg.graph.export import write_rdf
from eurovoc_kg.steps import decisions
from eurovoc_kg.steps.audit import AUDIT, audit_material, counted_works
from eurovoc_kg.steps.pipeline import staleness
from eurovoc_kg.steps.revised_skos import revised_triples
from eurovoc_kg.wording import spreadsheet_text


class Auditing(Querying):
    def audit(self, **settings: Any) -> Outcome:
        """Find topics, link them to the thesaurus, and write metrics and proposals."""
        return self._refresh([AUDIT], settings)

    def accept(self, *codes: str, who: str | None = None) -> None:
        """Accept proposals. The thesaurus stays as it is; `export_revised` writes the new one."""
        self._decide(codes, True, who)

    def reject(self, *codes: str, who: str | None = None) -> None:
        """Reject proposals. Later audits may find them again, but no longer list them."""
        self._decide(codes, False, who)

    def export_revised(self, file: str | Path) -> Path:
        """Write the thesaurus with the accepted proposals applied, as SKOS.

        Beside it goes a table that re-labels the documents, whose path is returned.
        """
        inputs, target = self._reading(), Path(file).expanduser()
        revision = decisions.revision(inputs)
        if not revision.applied:
            raise InputError("No accepted proposal applies. Accept some with `eurovoc-kg accept`.")
        write_rdf(revised_triples(inputs, revision), target)
        table = io.StringIO()
        rows = (
            (spreadsheet_text(work), old, new)
            for work, old, new in decisions.relabelling(inputs, revision)
        )
        csv.writer(table).writerows([("id", "old", "new"), *rows])
        mapping = target.with_name(f"{Path(target.name.removesuffix('.gz')).stem}-relabelling.csv")
        with replacing(mapping) as output:
            output.write(table.getvalue().encode())
        return mapping

    def experiment(self) -> list[Learnability]:
        """Train classifiers on topics, on categories, and on descriptors before and after the
        accepted proposals, and compare them on unseen works. The figures go into the graph."""
        inputs = self._reading()
        inputs.require("structure", "documents")
        counted, entries = counted_works(inputs), inputs.texts.documents.entries
        material, revision = audit_material(inputs, counted), decisions.revision(inputs)
        works = [entries[row].id for row in material.versions]
        revised = (
            decisions.revised_subjects(inputs, revision, works, material.practice.subjects)
            if revision.applied
            else None
        )
        outcomes = list(
            compare_labellings(material, counted.counts, revised, inputs.state.settings)
        )
        measurements = [
            Measurement(outcome.labelling, metric, None, "exact", value, outcome.works)
            for outcome in outcomes
            for metric, value in zip(("hit-rate", "chance", "kappa"), outcome[1:4], strict=True)
        ]
        self._keep(
            Evaluation("experiment", measurements),
            "the workspace",
            inputs.state.digests(*AUDIT.inputs, "decisions"),
        )
        return outcomes

    def report(self, file: str | Path = "report.html") -> None:
        """Write the audit as one HTML file that opens offline."""
        from eurovoc_kg.report.page import render

        inputs = self._reading()
        inputs.require("audit")
        page = render(self.query, staleness(inputs.state, "audit"))
        with replacing(Path(file).expanduser()) as output:
            output.write(page.encode())

    def _decide(self, codes: Sequence[str], accepted: bool, who: str | None) -> None:
        self._reading().require("audit")
        entries = [(code, decisions.decision_on(self._reading(), code, accepted)) for code in codes]
        self._record(decisions.AREA, entries, who)
