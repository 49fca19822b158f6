"""Reading a workspace's newest state, and writing the next one."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eurovoc_kg.base.errors import BusyError, EurovocKgError, InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.recovery import check_accounted
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.importing.base_model import forget_in_base
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.steps.model import due_after_load
from eurovoc_kg.steps.step import Step

logger = logging.getLogger(__name__)

IN_MEMORY_UP_TO = 500
"""So few documents are indexed for search on the spot, without a write."""


@dataclass
class Outcome:
    """What a call changed."""

    layers: list[str] = field(default_factory=list)
    """The layers that were written; none if everything was up to date."""
    documents: Counter[str] = field(default_factory=Counter)
    """How many were added, replaced, unchanged or removed."""
    left_out: list[LeftOut] = field(default_factory=list)


class Write(NamedTuple):
    """A write in progress."""

    draft: Draft
    outcome: Outcome
    steps: list[Step]
    """Those to run before it is published, besides the steps of every write."""


class Session:
    def __init__(self, workspace: Workspace, is_named: bool = True) -> None:
        self.workspace = workspace
        self._is_named = is_named
        self._newest: Contents | None = None

    @property
    def has_no_workspace(self) -> bool:
        """Whether no workspace was named, and there is none in the default folder."""
        if self._is_named or self.workspace.manifest():
            return False
        check_accounted(self.workspace.root, None)
        return True

    def read(self, *needed: Step) -> Contents:
        """The newest published state. `needed` layers that were withheld are first made again."""
        if needed and (
            steps := [x for x in needed if x.layer in self.workspace.require().withheld]
        ):
            names = ", ".join(step.layer for step in steps)
            self.try_to_run(*steps, why=f"Documents were removed, so this is made again: {names}.")
        if not self._newest or self._newest.state.manifest != self.workspace.manifest():
            self._newest = None  # So that the old state can be cleared.
            self._newest = Contents(self.workspace.read())
        return self._newest

    def read_indexed(self, *needed: Step) -> Contents:
        """`read`, after a large collection has had its search index written."""
        from eurovoc_kg.steps.search import SEARCH, unindexed_documents

        if (waiting := unindexed_documents(self.read(*needed))) > IN_MEMORY_UP_TO:
            self.try_to_run(
                SEARCH, why=f"Indexing the words of {counted(waiting, 'document')}, once."
            )
        return self.read()

    @contextmanager
    def writing(self, *steps: Step, creating: bool = False, **settings: Any) -> Iterator[Write]:
        """A write that is published if the block ends well. A setting of None stays as it is."""
        from eurovoc_kg.steps import pipeline  # It imports every step, which reading can spare.

        if not creating:
            self.workspace.require()
        self._newest = None  # So that the publish can clear the old state.
        with self.workspace.write() as draft:
            draft.settings = draft.settings.changed(settings)
            write = Write(draft, Outcome(), list(steps))
            yield write
            forget_in_base(draft)
            pipeline.update(draft, [*write.steps, *due_after_load(draft)])
        before = draft.manifest.layers
        write.outcome.layers = [x for x, layer in draft.layers.items() if before.get(x) != layer]

    def run(self, *steps: Step, **settings: Any) -> Outcome:
        """Bring these layers up to date."""
        with self.writing(*steps, **settings) as write:
            return write.outcome

    def record(
        self, area: str, entries: Iterable[tuple[str, Any]], who: str | None, *steps: Step
    ) -> None:
        """Put entries in the journal, and in the graph unless another command is writing."""
        from eurovoc_kg.steps import pipeline

        pipeline.require_whole_journal(self.read().state)
        self.read().state.journal.append(area, entries, who)
        try:
            self.try_to_run(*steps)
        except OSError as error:
            raise EurovocKgError(
                f"That is recorded, but the graph cannot be written: {error.strerror or error}. "
                "The next write brings it up to date."
            ) from error

    def nothing_to_undo(self, message: str, *steps: Step) -> InputError:
        """The error to raise. If a stopped run undid it already, this finishes its write."""
        self.try_to_run(*steps)
        return InputError(message)

    def try_to_run(self, *steps: Step, why: str = "") -> None:
        """`run`, unless the workspace is busy or read-only. `why` explains the wait."""
        if why:
            logger.info(why)
        try:
            self.run(*steps)
        except BusyError:
            logger.info("The workspace cannot be written now. The next write brings it up to date.")
