"""Following the workspace: new snapshots come in, and the journal goes out to the graph."""

import gc
import logging
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path

from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.snapshot import Snapshot

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_AFTER_FAILURE = 10
# Longer than an idle query process holds an old state.
_SECONDS_FOR_LAST_REQUESTS = 1.5
_REST_FOR_EACH_SECOND = 10


class Keeper:
    def __init__(self, workspace: Path, may_write: bool) -> None:
        self._workspace = workspace
        self._may_write = may_write
        self._stopping = threading.Event()
        self._loading = threading.Lock()
        self._retired: list[weakref.ref[Snapshot]] = []
        self._release_time = 0.0
        self.snapshot = self._load()

    def start(self) -> None:
        for chore in (self._follow, self._publish)[: 1 + self._may_write]:
            threading.Thread(target=self._repeat, args=[chore], daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def catch_up(self) -> None:
        """Load the newest state. The old snapshot stays in place until the new one is ready."""
        with self._loading:
            if self.snapshot.is_superseded:
                old, self.snapshot = self.snapshot, self._load()
                self._retired.append(weakref.ref(old))
                self._release_time = time.monotonic() + _SECONDS_FOR_LAST_REQUESTS
                logger.info("Now serving the workspace's new state.")

    def forget_withdrawn(self) -> None:
        """Return once the snapshot has no text that was removed or replaced."""
        while self.snapshot.has_withdrawn_documents:
            self.catch_up()

    def _follow(self) -> None:
        self.catch_up()
        if self._retired and time.monotonic() > self._release_time:
            self._release()

    def _release(self) -> None:
        """Free the memory and delete the files of old snapshots that no request uses any more."""
        with self._loading:
            gc.collect()
            self._retired = [x for x in self._retired if x() is not None]
            self._release_time = time.monotonic() + _SECONDS_FOR_LAST_REQUESTS
        Workspace(self._workspace).clear_unused()

    def _publish(self) -> None:
        started = time.monotonic()
        self.snapshot.publish_journal()
        # However busy the reviewers are, a command should nearly always find the lock free.
        self._stopping.wait(_REST_FOR_EACH_SECOND * (time.monotonic() - started))

    def _load(self) -> Snapshot:
        return Snapshot.prepared(self._workspace, self._may_write)

    def _repeat(self, chore: Callable[[], None]) -> None:
        while not self._stopping.wait(_SECONDS_BETWEEN_LOOKS):
            try:
                chore()
            except Exception as error:  # The snapshot at hand answers if it may.
                logger.warning("Cannot follow the workspace, and will try again: %s", error)
                self._stopping.wait(_SECONDS_AFTER_FAILURE)
