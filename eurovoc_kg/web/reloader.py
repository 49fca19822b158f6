"""Background threads that load each new state, and publish the journal to the graph."""

import gc
import logging
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.errors import BusyError
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps import pipeline
from eurovoc_kg.web.snapshot import JOURNAL_STEPS, Snapshot

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_SECONDS_AFTER_FAILURE = 10
# An old state is deleted this long after a reload. Idle query workers have let go of it by then.
_SECONDS_FOR_LAST_REQUESTS = 1.5
# Publishing pauses this many times as long as it took, so that commands find the lock free.
_PAUSE_FACTOR = 10


class Reloader:
    def __init__(
        self, workspace: Path, may_write: bool, warm_up: Callable[[Snapshot], None]
    ) -> None:
        self._workspace = Workspace(workspace)
        self._warm_up = warm_up
        self._may_write = may_write
        self._stopping = threading.Event()
        self._loading = threading.Lock()
        self._retired: list[weakref.ref[Snapshot]] = []
        self._release_time = 0.0
        self.snapshot = self._load()

    def start(self) -> None:
        for task in (self._follow, self._publish)[: 1 + self._may_write]:
            threading.Thread(target=self._repeat, args=[task], daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def reload(self) -> None:
        """Load the newest state. The old snapshot stays in place until the new one is ready."""
        with self._loading:
            if self.snapshot.is_superseded:
                old, self.snapshot = self.snapshot, self._load()
                self._retired.append(weakref.ref(old))
                self._release_time = time.monotonic() + _SECONDS_FOR_LAST_REQUESTS
                logger.info("Now serving the workspace's new state.")

    def _follow(self) -> None:
        self.reload()
        if self._retired and time.monotonic() > self._release_time:
            self._release()

    def _release(self) -> None:
        """Free the memory and delete the files of old snapshots that no request uses any more."""
        with self._loading:
            gc.collect()
            self._retired = [x for x in self._retired if x() is not None]
            self._release_time = time.monotonic() + _SECONDS_FOR_LAST_REQUESTS
        self._workspace.clear_unused()

    def _publish(self) -> None:
        """Write new verdicts and decisions to the graph, unless another command is writing."""
        started = time.monotonic()
        journal = self.snapshot.contents.state.journal
        newest = self._workspace.manifest() or Manifest()
        for step in JOURNAL_STEPS:
            layer = newest.layers.get(step.layer)
            published = layer.recipe.parameters.get("journal", 0) if layer else 0
            if journal.length(step.journal) != published:
                with suppress(BusyError), self._workspace.write() as draft:
                    pipeline.update(draft)
                break
        self._stopping.wait(_PAUSE_FACTOR * (time.monotonic() - started))

    def _load(self) -> Snapshot:
        if self._may_write:  # Store a missing search index, so that the next start is quicker.
            Session(self._workspace).read_indexed()
        snapshot = Snapshot(self._workspace.root)
        self._warm_up(snapshot)
        return snapshot

    def _repeat(self, task: Callable[[], None]) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                task()
            except Exception as error:  # Meanwhile the present snapshot answers.
                logger.warning("Cannot follow the workspace, and will try again: %s", error)
                self._stopping.wait(_SECONDS_AFTER_FAILURE)
