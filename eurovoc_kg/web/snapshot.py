"""One state of a workspace, kept in memory for the server to answer from."""

from collections import Counter
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

from eurovoc_kg.api import KnowledgeGraph
from eurovoc_kg.api.indexing import indexer_of
from eurovoc_kg.api.learning import Learnt, learn
from eurovoc_kg.api.session import Session
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError
from eurovoc_kg.edits.decisions import Decision, standing
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.search.concepts import ConceptHit
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.attached import PREFIX
from eurovoc_kg.steps.confirmations import CONFIRMATIONS
from eurovoc_kg.steps.decisions import DECISIONS
from eurovoc_kg.steps.house_rules import BASE
from eurovoc_kg.steps.model import model_digests
from eurovoc_kg.steps.reviews import REVIEWS
from eurovoc_kg.steps.step import Step
from eurovoc_kg.thesaurus.thesaurus import local_name
from eurovoc_kg.web.browsing import ThesaurusBrowser

_OPENING = 2000
JOURNAL_STEPS = (CONFIRMATIONS, DECISIONS, REVIEWS)
"""A snapshot reads these from the journal, so a change in them does not outdate it."""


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
        """Do nothing: the reloader publishes the journal, and the rest is computed in memory."""


class Snapshot(KnowledgeGraph):
    """A KnowledgeGraph that keeps reading one state, and knows when that is out of date."""

    def __init__(self, workspace: str | Path, old: "Snapshot | None" = None) -> None:
        """It takes over the indexers of `old` if all that they have learnt from is still here."""
        self._session = self.session = _PinnedSession(Workspace(Path(workspace)))
        self.contents = self.session.read()
        self.layers = self.contents.state.layers
        self.base_iri = self.contents.mint.base
        self.browser = ThesaurusBrowser(self.contents)
        self.languages = [tag for tag in self.thesaurus.languages if tag] or ["en"]
        self.label_tags = sorted({*self.languages, *filter(None, self.thesaurus.tags)})
        """The languages, and their variants that have labels of their own."""
        self.main_language = "en" if "en" in self.languages else self.languages[0]
        self.has_base = BASE in self.layers
        heir_of = old if old and self._continues(old) else None
        self._stored: Indexer = heir_of._stored if heir_of else indexer_of(self.contents)
        self._use(heir_of._learnt if heir_of else None)
        self._entries_learnt = -1

    @property
    def has_learnt(self) -> bool:
        """Whether the indexer knows all that is in the journal."""
        return self._entries_learnt == self._entries()

    @property
    def is_unstored(self) -> bool:
        """Whether a local layer was learnt that `train` would store."""
        return self.has_base and self._learnt is not None

    def learn(self) -> bool:
        """Bring the indexer up to date with the journal. Returns whether it has changed."""
        entries, earlier = self._entries(), self._learnt
        try:
            self._use(learn(self.contents, self._stored, earlier))
        finally:  # After a failure, pages do not wait. The next entry brings another try.
            self._entries_learnt = entries
        return self._learnt is not earlier

    def _use(self, learnt: Learnt | None) -> None:
        """Make every page and API answer with this indexer, or else with the stored one."""
        self._learnt: Learnt | None = learnt
        self.contents.cache[indexer_of] = learnt.indexer if learnt else self._stored

    def _continues(self, old: "Snapshot") -> bool:
        now, before = self.contents.state, old.contents.state
        is_same = model_digests(now) == model_digests(before) and now.withheld == before.withheld
        return is_same and old.contents.fingerprints.items() <= self.contents.fingerprints.items()

    def _entries(self) -> int:
        return sum(self.contents.state.journal.length(x.journal) for x in (CONFIRMATIONS, REVIEWS))

    @property
    def is_superseded(self) -> bool:
        """Whether the workspace has a newer state, not counting the journal's own layers."""

        def compared(manifest: Manifest) -> object:
            names = manifest.layers.keys() - {step.layer for step in JOURNAL_STEPS}
            layers = {name: manifest.layers[name] for name in names}
            # An attached layer's recipe changes with the journal's layers, so compare its content.
            attached = {name: x.digest for name, x in layers.items() if name.startswith(PREFIX)}
            return manifest.settings, layers | attached

        newest = self.session.workspace.manifest()
        return newest is not None and compared(newest) != compared(self.contents.state.manifest)

    @property
    def has_withdrawn_documents(self) -> bool:
        """Whether documents of this state have since been removed or replaced."""

        def files(manifest: Manifest) -> set[str]:
            layer = manifest.layers.get("documents")
            return set(layer.files.values()) if layer else set()

        newest = self.session.workspace.manifest()
        return newest is not None and not files(self.contents.state.manifest) <= files(newest)

    @cached_property
    def sample(self) -> Document:
        """A short text to warm up with: the opening of a document, or else a label."""
        if not len(self.browser):
            language = self.main_language
            return Document("sample", self.thesaurus.label(0, language), language)
        (stored,) = self.contents.texts.read(self.contents.texts.batches[0], [0])
        return Document("sample", stored.full_text[:_OPENING], stored.language)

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
        return pipeline.staleness(self.contents.state, layer)

    def concept(self, written: str, language: str = "en") -> int:
        """The number of a concept, by IRI, id or label. A label in `language` comes first."""
        return self.contents.lookup.one(written, language)

    def versions(self, id: str) -> list[str]:
        return sorted(self.contents.versions.get(id, ()))

    def concepts_like(self, text: str, language: str, limit: int) -> list[ConceptHit]:
        """Matching concepts in `language`, or else in any language, which is far slower."""
        find = partial(self.concepts, text, label_language=language, limit=limit)
        return find(language=language) or find()

    def decisions(self) -> dict[str, Decision]:
        """The decisions by proposal code, from the journal, which is ahead of the graph."""
        return standing(self.contents.state.journal)
