"""Auditing the thesaurus, and acting on the audit."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.querying import Querying
from eurovoc_kg.audit.experiment import Learnability, compare_labellings
from eurovoc_kg.base.atomic import check_content, check_ending, replacing
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import spreadsheet_text
from eurovoc_kg.edits import deciding, revising
from eurovoc_kg.edits.revised_skos import revised_triples
from eurovoc_kg.evaluation.report import Measurement
from eurovoc_kg.evaluation.trials import Evaluation
from eurovoc_kg.graph.export import FORMATS, write_rdf
from eurovoc_kg.steps import decisions
from eurovoc_kg.steps.audit import AUDIT, audit_material, counted_works
from eurovoc_kg.steps.pipeline import staleness
from eurovoc_kg.steps.step import Contents

_RELABELLING = ("id", "old", "new")


class Auditing(Querying):
    def audit(self, **settings: Any) -> Outcome:
        """Find topics, link them to the thesaurus, and write metrics and proposals."""
        return self._refresh([AUDIT], settings)

    def accept(self, *codes: str, who: str | None = None) -> list[str]:
        """Accept proposals, and return each change in words.

        If one conflicts with another decision, none is recorded. The thesaurus stays as it is;
        `export_revised` writes the new one.
        """
        return self.decide("accept", codes, who=who)

    def reject(self, *codes: str, who: str | None = None) -> list[str]:
        """Reject proposals. Later audits may find them again, but no longer list them."""
        return self.decide("reject", codes, who=who)

    def withdraw(self, *codes: str, who: str | None = None) -> list[str]:
        """Take back decisions, so that their proposals are open again. It needs no audit."""
        return self.decide("withdraw", codes, who=who)

    def decide(
        self,
        action: deciding.Action,
        codes: Sequence[str],
        *,
        who: str | None = None,
        shown: Mapping[str, str] | None = None,
        label_language: str = "en",
    ) -> list[str]:
        """Accept, reject or withdraw, and return each change in words.

        `shown` has the version of each decision that a form showed, empty for an open proposal.
        If another decision stands by now, nothing is recorded.
        """
        self._workspace.require()
        with deciding.one_at_a_time(self._workspace.root):
            inputs = self._reading()
            thesaurus = inputs.thesaurus
            before = decisions.standing(inputs.state.journal)
            deciding.require_as_shown(before, shown or {})
            if action == "withdraw":
                made = {code: deciding.standing_on(before, code) for code in codes}
            else:
                self._require_newest_audit(inputs)
                made = deciding.decisions_on(inputs, codes, action == "accept", before)
                kept = {code: decision for code, decision in before.items() if code not in made}
                if made:
                    deciding.checked_plan(inputs, kept | made, made, label_language)
            del inputs  # The write can then clear the state that it replaces.
            entries = [
                (code, decisions.journal_entry(None if action == "withdraw" else decision))
                for code, decision in made.items()
            ]
            self._record(decisions.AREA, entries, who)
        return [x.change.in_words(thesaurus, label_language) for x in made.values()]

    def export_revised(self, file: str | Path) -> Path:
        """Write the thesaurus with the accepted proposals applied, as SKOS.

        Beside it goes a table that re-labels the documents, whose path is returned.
        """
        inputs, target = self._reading(), Path(file).expanduser()
        check_ending(target, *FORMATS, *(f"{ending}.gz" for ending in FORMATS))
        stem = Path(target.stem).stem if target.suffix.lower() == ".gz" else target.stem
        mapping = target.with_name(f"{stem}-relabelling.csv")
        check_content(mapping, "a relabelling table", _is_relabelling)
        revision = revising.revision(inputs)
        if not revision.applied:
            raise InputError("No accepted proposal applies. Accept some with `eurovoc-kg accept`.")
        table = io.StringIO()
        rows = (
            (spreadsheet_text(work), old, new)
            for work, old, new in revising.relabelling(inputs, revision)
        )
        csv.writer(table).writerows([_RELABELLING, *rows])
        with replacing(mapping) as output:
            output.write(table.getvalue().encode())
            write_rdf(revised_triples(inputs, revision), target)
        return mapping

    def experiment(self) -> list[Learnability]:
        """Train classifiers on topics, on categories, and on descriptors before and after the
        accepted proposals, and compare them on unseen works. The figures go into the graph."""
        inputs = self._reading()
        inputs.require("structure", "documents")
        counted, entries = counted_works(inputs), inputs.texts.documents.entries
        material, revision = audit_material(inputs, counted), revising.revision(inputs)
        works = [entries[row].id for row in material.versions]
        revised = (
            revising.revised_subjects(inputs, revision, works, material.practice.subjects)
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

        target = Path(file).expanduser()
        check_ending(target, ".html", ".htm")
        self._restore("audit")
        inputs = self._reading()
        inputs.require("audit")
        page = render(self.query, staleness(inputs.state, "audit"))
        with replacing(target) as output:
            output.write(page.encode())

    def _require_newest_audit(self, inputs: Contents) -> None:
        """A server may still hold an audit whose documents have been removed."""
        if inputs.state.layers.get("audit") != self._workspace.require().layers.get("audit"):
            raise InputError("The audit has just changed, so nothing was recorded. Try again.")


def _is_relabelling(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        return lines.readline(100).strip() == ",".join(_RELABELLING)
