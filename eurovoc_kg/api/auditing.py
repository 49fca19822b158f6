"""The audit's experiment and its report."""

from collections.abc import Iterable
from typing import Any

from eurovoc_kg.api.indexing import keep
from eurovoc_kg.api.querying import answer
from eurovoc_kg.api.revising import AcceptedChanges
from eurovoc_kg.api.session import Session
from eurovoc_kg.audit.changes import capitalised, name_of
from eurovoc_kg.audit.experiment import Learnability, compare_labellings
from eurovoc_kg.edits import revising
from eurovoc_kg.edits.proposal_list import AUDIT_LAYERS, listed_proposals
from eurovoc_kg.evaluation.evaluator import Evaluation
from eurovoc_kg.evaluation.measurements import Measurement
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.queries import find_query
from eurovoc_kg.steps.audit import AUDIT, counted_works, prepared_corpus
from eurovoc_kg.steps.pipeline import staleness


def experiment(session: Session) -> list[Learnability]:
    contents = session.read()
    contents.require("structure", "documents")
    counted, entries = counted_works(contents), contents.texts.documents.entries
    corpus, revision = prepared_corpus(contents, counted), AcceptedChanges(contents).revision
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


def report(contents: Contents, label_language: str | None = None, back: str = "") -> str:
    """The audit as an HTML page. `back` is an address that it links to."""
    from eurovoc_kg.report.page import render

    AUDIT.stored(contents.state)
    thesaurus, language = contents.thesaurus, contents.label_language(label_language, "en")

    def query(name: str) -> Iterable[dict[str, Any]]:
        has_labels = label_language and "labelLanguage" in find_query(name).parameters
        return answer(contents, name, {"labelLanguage": language} if has_labels else {})

    proposals = [
        {
            "code": code,
            "kind": x.change.kind,
            "score": x.found.score if x.found else None,
            "change": capitalised(x.change.in_words(thesaurus, language)),
            "reason": x.reason(thesaurus, language),
            "notes": x.notes,
            "decision": x.status,
            "sides": [name_of(iri, thesaurus, language) for iri in x.found.change.named]
            if x.found
            else [],
        }
        for code, x in listed_proposals(contents).items()
    ]
    stale = next(filter(None, (staleness(contents.state, x) for x in AUDIT_LAYERS)), "")
    return render(query, proposals, stale, back)
