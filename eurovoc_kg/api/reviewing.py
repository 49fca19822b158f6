"""People's verdicts on the descriptors of stored documents."""

from collections.abc import Mapping
from dataclasses import replace

from eurovoc_kg.api.confirming import descriptor, offers
from eurovoc_kg.api.indexing import indexer_of
from eurovoc_kg.api.session import Session
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.edits.review_entries import AREA, change_entry, reviews, sheet_entry
from eurovoc_kg.evaluation.reviews import RANKS, Review, ReviewEdit, Verdict
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.steps.model import MODEL

LONGEST_COMMENT = 2000


def begun(contents: Contents, key: tuple[str, str], who: str) -> Review | None:
    """Someone's stored review of a document."""
    return next((x for x in reviews(contents) if (x.id, x.language) == key and x.is_by(who)), None)


def sheet(session: Session, document: Document, who: str) -> Review:
    """Someone's review so far, or a new one."""
    if review := begun(session.read(), document.key, who):
        return review
    contents = session.read(MODEL)
    iris, text = contents.thesaurus.iris, contents.fingerprints[document.key]
    (offer,) = offers(indexer_of(contents).model, [document])
    suggested = list(offer.scores)[: max(RANKS)]
    given = [iris[concept] for concept in assigned(contents, document)]
    return Review(*document.key, who, suggested, given, blind=True, text=text)


def judge(
    session: Session,
    review: Review,
    verdicts: Mapping[str, str],
    comments: Mapping[str, str],
    blind: bool,
) -> None:
    given = [("verdict", *item) for item in verdicts.items()]
    given += [("comment", *item) for item in comments.items()]
    at = review.next_moment()
    changes = (checked(session.read(), review, ReviewEdit(x, part, v, at)) for part, x, v in given)
    save(session, review, [x for x in changes if x.value != review.value(*x[:2])], blind)


def save(session: Session, review: Review, changes: list[ReviewEdit], blind: bool) -> None:
    """`blind` says that the reviewer saw no ranks while making these changes."""
    if not changes:
        return
    own = (x for x in reviews(session.read()) if x.id == review.id and x.is_by(review.who))
    saw_ranks = not blind or any(x.saw_ranks for x in own)
    judges = any(x.part == "verdict" and x.value not in ("", review.value(*x[:2])) for x in changes)
    is_blind = review.blind and not (saw_ranks and (judges or not review.verdicts))
    new = replace(review, blind=is_blind, saw_ranks=saw_ranks)
    entries = [sheet_entry(new)] if new != review or not review.judgements else []
    session.record(AREA, [*entries, *(change_entry(review, x) for x in changes)], review.who)


def assigned(contents: Contents, document: Document) -> list[int]:
    """The concepts that people gave a stored document."""
    node = contents.mint.document(document.key)
    found = contents.ask("workbench/subjects", ["subjects"], document=node)
    return [contents.thesaurus.numbers[row["concept"]] for row in found]


def checked(contents: Contents, review: Review, change: ReviewEdit) -> ReviewEdit:
    """The change with its concept as an IRI and its value as it is stored. "" clears."""
    if change.part == "verdict" and change.value not in ("", *Verdict):
        raise not_one_of("verdict", change.value, Verdict)
    if len(change.value) > LONGEST_COMMENT:
        raise InputError(f"A comment may have {LONGEST_COMMENT:,} characters at most.")
    is_verdict = change.part == "verdict" and change.value
    value = Verdict(change.value) if is_verdict else one_line(change.value)
    # What is on the sheet can be judged even if a new release has dropped it.
    if change.concept in review.concepts:
        return change._replace(value=value)
    return change._replace(concept=descriptor(contents, change.concept, "en"), value=value)
