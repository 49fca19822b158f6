"""People's verdicts on the descriptors of stored documents."""

from collections.abc import Mapping
from dataclasses import replace

from eurovoc_kg import matrices as m
from eurovoc_kg.api.indexing import Indexing
from eurovoc_kg.api.resources import Resourceful
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.evaluation.reviews import RANKS, Review, ReviewScores, Verdict
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.graph.results import Result
from eurovoc_kg.indexing.model import TrainingSet
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.steps import reviews

LONGEST_COMMENT = 2000


class Reviewing(Indexing, Resourceful):
    _reviews: tuple[int, list[Review]] = (0, [])

    def review(self, id: str, *, language: str | None = None, who: str | None = None) -> Review:
        """Someone's review of a document as far as it has got, or else the sheet for a new one."""
        document, reviewer = self.document(id, language=language), reviewer_name(who)
        for review in self.reviews():
            if (review.id, review.language, review.who) == (*document.key, reviewer):
                return review
        iris = self.thesaurus.iris
        suggested = [iris[concept] for concept, _ in self._ranking(document, is_stored=True)]
        assigned = [iris[concept] for concept in self._assigned(document)]
        return Review(*document.key, reviewer, suggested, assigned, blind=True)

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
        given = {self._judged(review, x): _verdict(verdict) for x, verdict in verdicts.items()}
        said = {self._judged(review, x): _comment(text) for x, text in (comments or {}).items()}
        entries = []
        for concept in {**given, **said}:
            before = review.judgements.get(concept, (None, ""))[:2]
            after = given.get(concept, before[0]), said.get(concept, before[1])
            if after != before:
                entries.append(reviews.judgement_entry(review, concept, *after))
        if entries:
            sheet = replace(review, blind=review.blind and blind)
            if sheet != review or not review.judgements:
                entries.append(reviews.sheet_entry(sheet))
            self._record(reviews.AREA, entries, review.who)
        return self.review(review.id, language=review.language, who=review.who)

    def reviews(self) -> list[Review]:
        """Those of the documents that the workspace holds, straight from the journal."""
        resources = self._resources()
        journal, (known, found) = resources.inputs.state.journal, self._reviews
        if (length := journal.length(reviews.AREA)) != known:
            found = reviews.recorded_reviews(journal)
            self._reviews = length, found
        return [x for x in found if x.language in resources.versions.get(x.id, ())]

    def review_scores(self, *, blind_only: bool = False) -> ReviewScores:
        """The suggestions' precision and recall as judged, and how far reviewers agree."""
        return ReviewScores.of([x for x in self.reviews() if x.blind or not blind_only])

    def review_graph(self) -> Result:
        """What the `reviews` layer holds, or will once no other command is writing."""
        triples = reviews.review_triples(self.reviews(), self._reading().mint)
        return Result("graph", ("subject", "predicate", "object"), list(map(tuple, triples)))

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
