"""Background threads that load each new state, learn, and publish the journal to the graph."""

import gc
import logging
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eurovoc_kg.api import KnowledgeGraph
from eurovoc_kg.api.session import IN_MEMORY_UP_TO, Session
from eurovoc_kg.base.errors import BusyError
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.mappings import MAPPINGS
from eurovoc_kg.steps.model import MODEL
from eurovoc_kg.steps.search import unindexed_documents
from eurovoc_kg.steps.subjects import SUBJECTS
from eurovoc_kg.web.snapshot import JOURNAL_STEPS, Snapshot

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_SECONDS_AFTER_FAILURE = 10
# An old state is deleted this long after a reload. Idle query workers have let go of it by then.
_SECONDS_FOR_LAST_REQUESTS = 1.5
# Publishing pauses this many times as long as it took, so that commands find the lock free.
_PAUSE_FACTOR = 10
# Learning goes first, as someone waits for it. Publishing gives way for this long at most.
_SECONDS_OF_GIVING_WAY = 20
# Then open pages fetch their new suggestions.
_SECONDS_FOR_NEW_LISTS = 1
SECONDS_BEFORE_STORING = 30.0
"""A local layer is stored once there has been nothing new to learn for this long."""


class Reloader:
    def __init__(
        self, workspace: Path, may_write: bool, warm_up: Callable[[Snapshot], Iterator[None]]
    ) -> None:
        self._workspace = Workspace(workspace)
        self._warm_up = warm_up
        self._may_write = may_write
        self._stopping = threading.Event()
        self._loading = threading.Lock()
        self._writing = threading.Lock()
        self._retired: list[weakref.ref[Snapshot]] = []
        self._release_time = 0.0
        self._learning_time = time.monotonic()
        self.requests = 0
        """How many are being answered."""
        self.snapshot = self._load()
        # The server is ready after the first step. A later state takes all before it is used.
        self._warming = warm_up(self.snapshot)
        next(self._warming, None)

    def start(self) -> None:
        for task in (self._follow, *((self._learn, self._publish) if self._may_write else ())):
            threading.Thread(target=self._repeat, args=[task], daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def reload(self) -> Snapshot:
        """Load the newest state. The old snapshot stays in place until the new one is ready."""
        with self._loading:
            if self.snapshot.is_superseded:
                new = self._load(self.snapshot)
                deque(self._warm_up(new), maxlen=0)
                old, self.snapshot, self._warming = self.snapshot, new, iter(())
                self._retired.append(weakref.ref(old))
                self._release_time = time.monotonic() + _SECONDS_FOR_LAST_REQUESTS
                logger.debug("Now serving the workspace's new state.")
            return self.snapshot

    @contextmanager
    def writing(self) -> Iterator[KnowledgeGraph]:
        """The workspace, for one of the server's writes at a time. Its new state is then loaded."""
        with self._writing:
            yield KnowledgeGraph(self._workspace.root)
        self.reload()

    @property
    def is_learning(self) -> bool:
        return self._may_write and not self.snapshot.has_learnt

    def wait_until_learnt(self, seconds: float) -> Snapshot:
        deadline = time.monotonic() + seconds
        while self.is_learning and time.monotonic() < deadline and not self._stopping.wait(0.05):
            pass
        return self.snapshot

    def _follow(self) -> None:
        self.reload()
        self._warm_up_while_idle()
        if self._retired and time.monotonic() > self._release_time and not self.is_learning:
            self._release()

    def _warm_up_while_idle(self) -> None:
        """Beside a request, both would be slow: threads share one core."""
        while not (self.requests or self._stopping.is_set()) and next(self._warming, True) is None:
            self.reload()

    def _release(self) -> None:
        """Free the memory and delete the files of old snapshots that no request uses any more."""
        with self._loading:
            if any(x() is not None for x in self._retired):
                gc.collect()
            self._retired = [x for x in self._retired if x() is not None]
            self._release_time = time.monotonic() + _SECONDS_FOR_LAST_REQUESTS
        self._workspace.clear_unused()

    def _learn(self) -> None:
        """One round takes in all that was confirmed during the round before."""
        while self.is_learning and not self._stopping.is_set():
            if self.snapshot.learn():
                self._learning_time = time.monotonic()

    def _publish(self) -> None:
        """Write the journal to the graph, and what was learnt, unless a command is writing."""
        is_quiet = time.monotonic() > self._learning_time + SECONDS_BEFORE_STORING
        steps = [MODEL] if is_quiet and not self.is_learning and self.snapshot.is_unstored else []
        if steps or self._is_journal_ahead():
            self.wait_until_learnt(_SECONDS_OF_GIVING_WAY)
            self._stopping.wait(self._learning_time + _SECONDS_FOR_NEW_LISTS - time.monotonic())
            started = time.monotonic()
            with suppress(BusyError):
                with self.writing():
                    Session(self._workspace).run(*steps)
                self._stopping.wait(_PAUSE_FACTOR * (time.monotonic() - started))

    def _is_journal_ahead(self) -> bool:
        journal = self.snapshot.contents.state.journal
        layers = (self._workspace.manifest() or Manifest()).layers
        for step in (*JOURNAL_STEPS, *(x for x in (SUBJECTS, MAPPINGS) if x.layer in layers)):
            layer = layers.get(step.layer)
            published = layer.recipe.parameters.get("journal", 0) if layer else 0
            if journal.length(step.journal) != published:
                return True
        return False

    def _load(self, old: Snapshot | None = None) -> Snapshot:
        snapshot = Snapshot(self._workspace.root, old)
        if self._may_write and unindexed_documents(snapshot.contents) > IN_MEMORY_UP_TO:
            Session(self._workspace).read_indexed()  # So that the next start is quicker.
            self._retired.append(weakref.ref(snapshot))
            return Snapshot(self._workspace.root, snapshot)
        return snapshot

    def _repeat(self, task: Callable[[], None]) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                task()
            except Exception as error:  # Meanwhile the present snapshot answers.
                logger.warning("Cannot follow the workspace, and will try again: %s", error)
                self._stopping.wait(_SECONDS_AFTER_FAILURE)
