"""What a page shows of a document's profile, and the process that makes it for the server."""

import gc
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from eurovoc_kg.api.profiling import profiles
from eurovoc_kg.api.relating import as_result, similar_finder
from eurovoc_kg.api.session import IN_MEMORY_UP_TO
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.workers.resident import answer_jobs
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.model import MODEL
from eurovoc_kg.steps.search import unindexed_documents
from eurovoc_kg.web.options import GARBAGE_THRESHOLDS
from eurovoc_kg.web.snapshot import Snapshot

_OTHER_LANGUAGES = 4
# No rule knows these, so an installed name finder is loaded to judge them.
_NAMES = "\nIt went from Torvane Quilbeck to Ostrevic Marnhold in time."


def profile_content(graph: Snapshot, document: Document, language: str) -> dict[str, Any]:
    """The profile, and the most similar document in each of a few other languages."""
    located = [(document, "")]
    (profile,) = profiles(graph.session, located, language, (), with_descriptors=False)
    # Most similar documents share the text's language, so other languages are searched apart.
    met = {document.language, *(other["language"] for other in profile.related)}
    others = sorted(set(graph.browser.languages) - met, key=lambda x: (x != language, x))
    if not (profile.related and others):
        return {"profile": profile, "abroad": []}
    similar = similar_finder(graph.contents, document, language)
    rows = (row for tag in others[:_OTHER_LANGUAGES] for row in similar(tag, 1))
    return {"profile": profile, "abroad": list(as_result(rows))}


class _Worker:
    """Follows the workspace by itself, so its state is never older than the server's."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = Workspace(workspace)
        self._manifest: Manifest | None = None
        self._graph: Snapshot | None = None

    def reply(self, document: Document, language: str) -> dict[str, Any] | None:
        """The `profile_content`, or None if the server must make it itself."""
        self.follow()
        with suppress(Exception):  # The server then meets the same error, and reports it.
            # A large index that is not stored would be made twice.
            if self._graph and unindexed_documents(self._graph.contents) <= IN_MEMORY_UP_TO:
                return profile_content(self._graph, document, language)
        return None

    def follow(self) -> None:
        """Move to the newest state. One that cannot be loaded is left to the server."""
        before, self._manifest = self._manifest, self._workspace.manifest()
        if self._manifest == before or (self._graph and not self._graph.is_superseded):
            return
        old, self._graph = self._graph, None
        with suppress(Exception):
            if MODEL.layer not in self._workspace.require().withheld:  # It would be trained twice.
                self._graph = Snapshot(self._workspace.root, old)
                sample = self._graph.sample
                self.reply(replace(sample, text=sample.text + _NAMES), self._graph.main_language)
        if old:  # It was kept until now, since the two share what has not changed.
            del old
            gc.collect()
            self._workspace.clear_unused()


def main(workspace: str) -> None:
    gc.set_threshold(*GARBAGE_THRESHOLDS)
    worker = _Worker(Path(workspace))
    answer_jobs(worker.reply, worker.follow)


if __name__ == "__main__":
    main(*sys.argv[1:])
