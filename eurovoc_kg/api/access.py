"""What every part of the API stands on: reading and writing the workspace."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eurovoc_kg.base.errors import BusyError
from eurovoc_kg.evaluation.trials import Evaluation
from eurovoc_kg.graph.manifest import Digests
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.evaluations import put_evaluation
from eurovoc_kg.steps.step import Contents, Step
from eurovoc_kg.text.languages import language_tag
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

logger = logging.getLogger(__name__)


@dataclass
class Outcome:
    """What a call changed."""

    layers: list[str] = field(default_factory=list)
    """The layers that were written; none if everything was up to date."""
    documents: Counter[str] = field(default_factory=Counter)
    """How many were added, replaced, unchanged or removed."""
    left_out: list[LeftOut] = field(default_factory=list)


class Access:
    def __init__(self, workspace: str | Path = "kg", *, base_iri: str | None = None) -> None:
        self._workspace = Workspace(Path(workspace).expanduser(), base_iri)
        self._latest: Contents | None = None

    @property
    def exists(self) -> bool:
        return self._workspace.manifest() is not None

    @property
    def thesaurus(self) -> Thesaurus:
        return self._reading().thesaurus

    def label_language(self, written: str) -> str:
        """The closest tag that the thesaurus has labels in."""
        return self.thesaurus.label_language(language_tag(written))

    def _reading(self) -> Contents:
        """The newest published state, opened once for as long as it stays the newest."""
        latest = self._latest
        if latest is None or latest.state.manifest != self._workspace.manifest():
            latest = self._latest = None  # So that the old state can be cleared.
            latest = self._latest = Contents(self._workspace.read())
        return latest

    def _restore(self, *layers: str) -> None:
        """Make again those of these layers that `remove` has withheld."""
        if withheld := [x for x in layers if x in self._workspace.require().withheld]:
            logger.info("Documents were removed, so this is made again: %s.", ", ".join(withheld))
            self._refresh([pipeline.STEPS[name] for name in withheld], {})

    def _record(self, area: str, entries: Iterable[tuple[str, Any]], who: str | None) -> None:
        """Put decisions in the journal, and in the graph as soon as no one else is writing."""
        pipeline.require_whole_journal(self._reading().state)
        self._reading().state.journal.append(area, entries, who)
        try:
            self._refresh([], {})
        except BusyError:
            logger.info("Recorded. It will be in the graph after the next command that writes.")

    def _keep(self, evaluation: Evaluation, label: str, made_from: Digests) -> None:
        """Figures that took minutes are still returned if the workspace is busy."""
        try:
            with self._writing() as (draft, _):
                put_evaluation(draft, evaluation, label, made_from)
        except BusyError as error:
            logger.warning("The figures are not stored in the graph. %s", error)

    def _refresh(self, steps: Sequence[Step], settings: dict[str, Any]) -> Outcome:
        with self._writing(settings) as (draft, outcome):
            pipeline.refresh(draft, steps)
        return outcome

    @contextmanager
    def _writing(
        self, settings: dict[str, Any] | None = None, creating: bool = False
    ) -> Iterator[tuple[Draft, Outcome]]:
        if not creating:
            self._workspace.require()
        self._latest = None  # Let go of the old state, so that the publish can clear it.
        outcome = Outcome()
        with self._workspace.write() as draft:
            draft.settings = draft.settings.changed(settings or {})
            yield draft, outcome
            pipeline.refresh(draft, ())
        before = draft.manifest.layers
        outcome.layers = [name for name, layer in draft.layers.items() if before.get(name) != layer]
