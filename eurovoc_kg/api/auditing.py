"""Auditing the thesaurus, and acting on the audit."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from eurovoc_kg.api.indexing import keep
from eurovoc_kg.api.querying import answer
from eurovoc_kg.api.session import Session
from eurovoc_kg.audit.experiment import Learnability, compare_labellings
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.base.atomic import check_content, check_ending, replacing
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import spreadsheet_text
from eurovoc_kg.edits import deciding, decisions, revising
from eurovoc_kg.edits.revised_skos import revised_triples
from eurovoc_kg.evaluation.evaluator import Evaluation
from eurovoc_kg.evaluation.measurements import Measurement
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.export import ENDINGS, write_rdf
from eurovoc_kg.steps.audit import AUDIT, counted_works, prepared_corpus
from eurovoc_kg.steps.pipeline import require_whole_journal, staleness

_RELABELLING = ("id", "old", "new")


def decide(
    session: Session,
    action: deciding.Action,
    codes: Sequence[str],
    who: str | None,
    shown: Mapping[str, str] | None = None,
    label_language: str = "en",
) -> list[str]:
    """Accept, reject or withdraw, and return each change in words.

    `shown` has the version of each decision that a form showed, empty for an open proposal.
    If another decision stands by now, nothing is recorded.
    """
    session.workspace.require()
    with deciding.one_at_a_time(session.workspace.root):
        contents = session.read()
        thesaurus = contents.thesaurus
        before = decisions.standing(contents.state.journal)
        deciding.require_as_shown(before, shown or {})
        if action == "withdraw":
            made = {code: deciding.standing_on(before, code) for code in codes}
        else:
            _require_newest_audit(session, contents)
            made = deciding.decisions_on(contents, codes, action == "accept", before)
            kept = {code: decision for code, decision in before.items() if code not in made}
            if made:
                deciding.checked_plan(contents, kept | made, made, label_language)
        del contents  # The write can then clear the state that it replaces.
        entries = [
            (code, decisions.journal_entry(None if action == "withdraw" else decision))
            for code, decision in made.items()
        ]
        session.record(decisions.AREA, entries, who)
    return [x.change.in_words(thesaurus, label_language) for x in made.values()]


def export_revised(contents: Contents, target: Path) -> Path:
    check_ending(target, *ENDINGS)
    stem = Path(target.stem).stem if target.suffix.lower() == ".gz" else target.stem
    mapping = target.with_name(f"{stem}-relabelling.csv")
    check_content(mapping, "a relabelling table", _is_relabelling)
    revision = _revision(contents)
    if not revision.applied:
        raise InputError("No accepted proposal applies. Accept some with `eurovoc-kg accept`.")
    table = io.StringIO()
    rows = (
        (spreadsheet_text(work), old, new)
        for work, old, new in revising.relabelling(contents, revision)
    )
    csv.writer(table).writerows([_RELABELLING, *rows])
    with replacing(mapping) as output:
        output.write(table.getvalue().encode())
        write_rdf(revised_triples(contents, revision), target)
    return mapping


def experiment(session: Session) -> list[Learnability]:
    contents = session.read()
    contents.require("structure", "documents")
    counted, entries = counted_works(contents), contents.texts.documents.entries
    corpus, revision = prepared_corpus(contents, counted), _revision(contents)
    works = [entries[row].id for row in corpus.versions]
    revised = (
        revising.revised_subjects(contents, revision, works, corpus.usage.subjects)
        if revision.applied
        else None
    )
    outcomes = list(compare_labellings(corpus, counted.counts, revised, contents.state.settings))
    measurements = [
        Measurement(outcome.labelling, metric, None, "exact", value, outcome.works)
        for outcome in outcomes
        for metric, value in zip(("hit-rate", "chance", "kappa"), outcome[1:4], strict=True)
    ]
    made_from = contents.state.digests(*AUDIT.inputs, "decisions")
    keep(session, Evaluation("experiment", measurements), made_from)
    return outcomes


def report(contents: Contents) -> str:
    """The audit as an HTML page."""
    from eurovoc_kg.report.page import render

    AUDIT.stored(contents.state)
    stale = staleness(contents.state, AUDIT.layer)
    return render(lambda query, **parameters: answer(contents, query, parameters), stale)


def _revision(contents: Contents) -> Revision:
    require_whole_journal(contents.state)
    return revising.revision(contents)


def _require_newest_audit(session: Session, contents: Contents) -> None:
    # A server may still hold an audit whose documents have been removed.
    if contents.state.layers.get("audit") != session.workspace.require().layers.get("audit"):
        raise InputError("The audit has just changed, so nothing was recorded. Try again.")


def _is_relabelling(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        return lines.readline(100).strip() == ",".join(_RELABELLING)
