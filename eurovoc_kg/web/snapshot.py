"""A workspace held still and in memory, for a server to answer from."""

import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Self

from eurovoc_kg.api import KnowledgeGraph, auditing, reviewing
from eurovoc_kg.api.session import Session
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError, InputError
from eurovoc_kg.edits.deciding import Action
from eurovoc_kg.edits.review_entries import AREA, Ties
from eurovoc_kg.evaluation.reviews import Review, ReviewEdit
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.indexing.explanation import Explainer, Explanation
from eurovoc_kg.maps.page import page
from eurovoc_kg.search.concepts import ConceptHit
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.attached import PREFIX
from eurovoc_kg.steps.audit import AUDIT
from eurovoc_kg.steps.decisions import DECISIONS
from eurovoc_kg.steps.positions import MAP
from eurovoc_kg.steps.reviews import REVIEWS
from eurovoc_kg.steps.step import Step
from eurovoc_kg.thesaurus.thesaurus import local_name
from eurovoc_kg.web.browsing import Catalogue, Listed, Named
from eurovoc_kg.web.reconciling import Reconciler

_FROM_THE_JOURNAL = (DECISIONS, REVIEWS)
_MAPS_KEPT = 4
_LEAST_SHARE_OF_BEST = 0.1


class Descriptor(NamedTuple):
    concept: Named
    score: float | None
    """None for one that people assigned and the indexer does not suggest."""
    assigned: bool


class _PinnedSession(Session):
    """Always reads the state that was newest when it was made, and writes only to the journal."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._pinned = super().read()

    def read(self, *needed: Step) -> Contents:
        return self._pinned

    def writing(self, *_: Any, **__: Any) -> NoReturn:
        raise BusyError("A snapshot does not change. Write through a KnowledgeGraph.")

    def try_to_run(self, *steps: Step, why: str = "") -> None:
        """The reloader writes the journal's layers, and the rest is made in memory."""


class Snapshot(KnowledgeGraph):
    """One state of a workspace, with what the server's pages and APIs need of it."""

    def __init__(self, workspace: str | Path) -> None:
        self._workspace = Workspace(Path(workspace))
        self._session = _PinnedSession(self._workspace)
        self._pinned = self._session.read()
        self._indexer = self.indexer()
        self._maps: dict[tuple[str, str], str] = {}
        self._report, self._reporting = ("", ""), threading.Lock()
        self.layers = self._pinned.state.layers
        self.base_iri = self._pinned.mint.base
        self.catalogue = Catalogue(self._pinned)
        self.reconciler = Reconciler(self.thesaurus)
        self.languages = [tag for tag in self.thesaurus.languages if tag] or ["en"]
        self.label_tags = sorted({*self.languages, *filter(None, self.thesaurus.tags)})
        """The languages, and their variants that have labels of their own."""
        self.main_language = "en" if "en" in self.languages else self.languages[0]

    @classmethod
    def prepared(cls, workspace: Path, may_write: bool) -> Self:
        """With `may_write`, a search index that has to be made is kept for the next time."""
        if may_write:
            Session(Workspace(workspace)).read_indexed()
        snapshot = cls(workspace)
        snapshot._warm_up()
        return snapshot

    def _warm_up(self) -> None:
        """Do once what a first request would otherwise wait for."""
        catalogue, language = self.catalogue, self.main_language
        for tag in self.languages:
            self.thesaurus.label(0, tag)
        self.concepts("a b")
        self.reconciler.candidates("a b", language, 1)
        sample = Document("sample", self.thesaurus.label(0, language), language)
        if len(catalogue):
            first = catalogue.listed(0)
            sample = self.document(first.id, language=first.language)
            self.search(sample.full_text[:40].replace('"', ""), concepts=self.thesaurus.iris[:1])
            self.next_to_review("", language)
        for root in catalogue.roots()[:1]:
            catalogue.usage(root, language)
            catalogue.associates(root, self._indexer.model)
        self.profile(Document("sample", sample.full_text))
        self.explanations(sample, self.descriptors(sample, language, stored=False))
        _ = catalogue.proposals, self.trained_at

    @property
    def is_superseded(self) -> bool:
        """Verdicts and decisions do not count, as it reads those from the journal."""

        def rest(manifest: Manifest) -> object:
            names = manifest.layers.keys() - {step.layer for step in _FROM_THE_JOURNAL}
            layers = {name: manifest.layers[name] for name in names}
            # An attached file's recipe follows every other layer, the journal's too.
            attached = {name: x.digest for name, x in layers.items() if name.startswith(PREFIX)}
            return manifest.settings, layers | attached

        newest = self._workspace.manifest()
        return newest is not None and rest(newest) != rest(self._pinned.state.manifest)

    @property
    def has_withdrawn_documents(self) -> bool:
        """Whether it may show a text that the workspace no longer has. Additions do not count."""

        def files(manifest: Manifest) -> set[str]:
            layer = manifest.layers.get("documents")
            return set(layer.files.values()) if layer else set()

        newest = self._workspace.manifest()
        return newest is not None and not files(self._pinned.state.manifest) <= files(newest)

    def publish_journal(self) -> None:
        """Put verdicts and decisions in the graph, unless they are there or a writer is at work."""
        journal, newest = self._pinned.state.journal, self._workspace.manifest() or Manifest()
        for step in _FROM_THE_JOURNAL:
            layer = newest.layers.get(step.layer)
            published = layer.recipe.parameters.get("journal", 0) if layer else 0
            if journal.length(step.journal) != published:
                with suppress(BusyError), self._workspace.write() as draft:
                    pipeline.update(draft)
                return

    @cached_property
    def trained_at(self) -> str | None:
        runs = self.query("provenance")
        return next((run["time"] for run in runs if run["layer"] == "model"), None)

    @cached_property
    def identifier_space(self) -> str:
        """The namespace that most concepts have."""
        spaces = Counter(iri.removesuffix(local_name(iri)) for iri in self.thesaurus.iris)
        return spaces.most_common(1)[0][0]

    def staleness(self, layer: str) -> str:
        return pipeline.staleness(self._pinned.state, layer)

    def concept(self, written: str, language: str = "en") -> int:
        """The number of a concept, by IRI, id or label. A label in `language` comes first."""
        return self._pinned.lookup.one(written, language)

    def versions(self, id: str) -> list[str]:
        return sorted(self._pinned.versions.get(id, ()))

    def concepts_like(self, text: str, language: str, limit: int) -> list[ConceptHit]:
        """Other languages are searched only if `language` has nothing, as that takes far longer."""
        find = partial(self.concepts, text, label_language=language, limit=limit)
        return find(language=language) or find()

    def descriptors(self, document: Document, language: str, stored: bool) -> list[Descriptor]:
        """The best suggestions, then a stored document's other descriptors."""
        assigned = reviewing.assigned(self._pinned, document) if stored else []
        ranking = reviewing.ranking(self._pinned, document, stored)
        scores = {x: score for x, score in ranking if score >= _LEAST_SHARE_OF_BEST * ranking[0][1]}
        return [
            Descriptor(self.catalogue.named(x, language), scores.get(x), x in assigned)
            for x in dict.fromkeys([*scores, *assigned])
        ]

    def explanations(
        self, document: Document, descriptors: list[Descriptor]
    ) -> list[Explanation | None]:
        """None for a text in a language that the thesaurus lacks."""
        if self._indexer.objection(document):
            return [None] * len(descriptors)
        model, numbers = self._indexer.model, self.thesaurus.numbers
        explainer = Explainer(model, document, model.featurizer.features([document]))
        return [explainer.explain(numbers[x.concept.uri]) for x in descriptors]

    def sheet(self, document: Document, who: str) -> Review:
        """Someone's review so far, or a new one. `who` may be empty."""
        return reviewing.sheet(self._session, document, who)

    def decide(
        self,
        action: Action,
        codes: Sequence[str],
        *,
        who: str | None = None,
        shown: Mapping[str, str] | None = None,
        label_language: str = "en",
    ) -> list[str]:
        return auditing.decide(self._session, action, codes, who, shown, label_language)

    def next_moment(self, shown: Review) -> int:
        """A time that is later than every stored change of this review."""
        return (
            reviewing.begun(self._pinned, (shown.id, shown.language), shown.who) or shown
        ).next_moment()

    def is_of_held_text(self, shown: Review) -> bool:
        """Whether the document still has this sheet's text, or a correction of it."""
        key, journal = (shown.id, shown.language), self._pinned.state.journal
        held = self._pinned.fingerprints[key]
        return shown.text == held or Ties(journal.entries(AREA)).is_same(key, shown.text, held)

    def save_sheet(
        self, shown: Review, changes: Iterable[ReviewEdit], blind: bool
    ) -> list[ReviewEdit]:
        """Record changes made on a sheet. Returns the later changes that overrule some of them."""
        review = reviewing.begun(self._pinned, (shown.id, shown.language), shown.who) or shown
        new, overruling = [], []
        for given in changes:
            change = reviewing.checked(
                self._pinned, shown if given.concept in shown.concepts else review, given
            )
            stored = review.changes.get((change.concept, change.part))
            if not stored or (stored.at <= change.at and stored != change):
                new.append(change)
            elif stored.value != change.value:
                overruling.append(stored)
        reviewing.save(self._session, review, new, blind)
        return overruling

    def next_to_review(self, who: str, language: str, after: str = "") -> Listed | None:
        """Everyone gets the works in the same shuffled order: a fair sample, and a shared one."""
        done = {x.id for x in self.reviews() if x.is_by(who) and x.is_complete} | {after}
        works = self._shuffled
        start = bisect_left(works, short_hash(after), key=short_hash) if self.versions(after) else 0
        for work in (works[place] for place in range(start - len(works), start)):
            if work not in done:
                rows = self._pinned.versions[work]
                return self.catalogue.listed(rows.get(language, min(rows.values())))
        return None

    @property
    def has_document_map(self) -> bool:
        return bool(len(self.catalogue)) and MAP.is_current(self._pinned.state)

    def map_page(self, kind: str, language: str) -> str:
        found = self._maps.get((kind, language))
        if found is None:
            if kind == "documents" and not self.has_document_map:
                raise InputError("The document map has not been drawn for these documents.")
            draw = self.document_map if kind == "documents" else self.place_map
            found = page(draw(label_language=language))
            self._maps = dict([*self._maps.items(), ((kind, language), found)][-_MAPS_KEPT:])
        return found

    def report_page(self) -> str:
        """Of the newest state, which has the decisions made since this snapshot."""
        AUDIT.stored(self._pinned.state)
        newest = self._workspace.manifest() or Manifest()
        with self._reporting:
            if self._report[0] != newest.generation:
                self._report = newest.generation, auditing.report(Session(self._workspace).read())
            return self._report[1]

    @cached_property
    def _shuffled(self) -> list[str]:
        return sorted(self._pinned.versions, key=short_hash)
