"""People's verdicts on the descriptors of stored documents."""

from collections.abc import Mapping
from dataclasses import replace

from eurovoc_kg.api.indexing import Indexing
from eurovoc_kg.api.resources import Resourceful
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.edits.review_entries import (
    AREA,
    change_entry,
    held_texts,
    recorded_reviews,
    sheet_entry,
)
from eurovoc_kg.evaluation.reviews import RANKS, Change, Review, ReviewScores, Verdict
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.graph.results import Result
from eurovoc_kg.indexing.model import TrainingSet
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.steps import reviews

LONGEST_COMMENT = 2000


class Reviewing(Indexing, Resourceful):
    _reviews: tuple[object, list[Review]] = (None, [])
    _texts: tuple[object, dict[tuple[str, str], str]] = (None, {})

    def review(self, id: str, *, language: str | None = None, who: str | None = None) -> Review:
        """Someone's review of a document as far as it has got, or else the sheet for a new one."""
        document, name = self.document(id, language=language), reviewer_name(who)
        return self._begun(document.key, name) or self._new_review(document, name)

    def judge(
        self,
        id: str,
        verdicts: Mapping[str, str],
        *,
        comments: Mapping[str, str] | None = None,
        language: str | None = None,
        who: str | None = None,
        blind: bool = False,
    ) -> Review:
        """Record verdicts and comments, by IRI, id or label. They are on disk when this returns.

        A descriptor that is missing from the sheet is added by judging it good.
        """
        review = self.review(id, language=language, who=who)
        given = [("verdict", *item) for item in verdicts.items()]
        given += [("comment", *item) for item in (comments or {}).items()]
        at = review.next_moment()
        changes = (self._checked(review, Change(x, part, value, at)) for part, x, value in given)
        self._save(review, [x for x in changes if x.value != review.value(*x[:2])], blind)
        return self.review(review.id, language=review.language, who=review.who)

    def reviews(self) -> list[Review]:
        """Those of the texts that the workspace holds, straight from the journal."""
        journal, (known, found) = self._reading().state.journal, self._reviews
        if (state := (journal.length(AREA), self._documents_digest())) != known:
            entries = journal.entries(AREA)
            found = recorded_reviews(entries, self._held_texts() if entries else {})
            self._reviews = state, found
        return list(found)

    def review_scores(self, *, blind_only: bool = False) -> ReviewScores:
        """The suggestions' precision and recall as judged, and how far reviewers agree."""
        return ReviewScores.of([x for x in self.reviews() if x.blind or not blind_only])

    def review_graph(self) -> Result:
        """What the `reviews` layer holds, or will once no other command is writing."""
        triples = reviews.review_triples(self.reviews(), self._reading().mint)
        return Result("graph", ("subject", "predicate", "object"), list(map(tuple, triples)))

    def _begun(self, key: tuple[str, str], who: str) -> Review | None:
        return next((x for x in self.reviews() if (x.id, x.language) == key and x.is_by(who)), None)

    def _new_review(self, document: Document, who: str) -> Review:
        iris, text = self.thesaurus.iris, self._held_texts()[document.key]
        suggested = [iris[concept] for concept, _ in self._ranking(document, is_stored=True)]
        assigned = [iris[concept] for concept in self._assigned(document)]
        return Review(*document.key, who, suggested, assigned, blind=True, text=text)

    def _save(self, review: Review, changes: list[Change], blind: bool) -> None:
        """`blind` says that the reviewer saw no ranks while making these changes."""
        if not changes:
            return
        own = (x for x in self.reviews() if x.id == review.id and x.is_by(review.who))
        saw_ranks = not blind or any(x.saw_ranks for x in own)
        judges = any(x.part == "verdict" and x.value != review.value(*x[:2]) for x in changes)
        is_blind = review.blind and not (saw_ranks and (judges or not review.verdicts))
        sheet = replace(review, blind=is_blind, saw_ranks=saw_ranks)
        entries = [sheet_entry(sheet)] if sheet != review or not review.judgements else []
        self._record(AREA, [*entries, *(change_entry(review, x) for x in changes)], review.who)

    def _documents_digest(self) -> str:
        layer = self._reading().state.layers.get("documents")
        return layer.digest if layer else ""

    def _held_texts(self) -> dict[tuple[str, str], str]:
        if (digest := self._documents_digest()) != self._texts[0]:
            self._texts = digest, held_texts(self._reading().texts)
        return self._texts[1]

    def _ranking(self, document: Document, is_stored: bool) -> list[tuple[int, float]]:
        """A stored work is ranked by a model that did not see it."""
        model = self.indexer().model
        training = model.training if is_stored else TrainingSet.none(len(model.thesaurus))
        held_out = training.held_out_for([document])
        scores = model.unbiased_scores(held_out, [document] if held_out.unseen else [])
        return m.ranked_row(scores, 0)[: max(RANKS)]

    def _assigned(self, document: Document) -> list[int]:
        found = self._reading().ask(
            "workbench/subjects", ["subjects"], document=self._reading().mint.document(document.key)
        )
        return [self.thesaurus.numbers[row["concept"]] for row in found]

    def _checked(self, review: Review, change: Change) -> Change:
        """The change with its concept as an IRI and its value as it is stored."""
        value = (_verdict if change.part == "verdict" else _comment)(change.value)
        return change._replace(concept=self._judged(review, change.concept), value=value)

    def _judged(self, review: Review, written: str) -> str:
        # What is on the sheet can be judged even if a new release has dropped it.
        if written in review.concepts:
            return written
        concept, thesaurus = self._resources().concept(written), self.thesaurus
        if not thesaurus.live[concept]:
            raise InputError(f"{thesaurus.label(concept)} is not a descriptor that is in use.")
        return thesaurus.iris[concept]


def _verdict(written: str) -> Verdict:
    if written not in tuple(Verdict):
        raise not_one_of("verdict", written, Verdict)
    return Verdict(written)


def _comment(text: str) -> str:
    if len(text) > LONGEST_COMMENT:
        raise InputError(f"A comment may have {LONGEST_COMMENT:,} characters at most.")
    return one_line(text)
