"""What search, profiles and maps work from: made once for each published state."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eurovoc_kg.api.access import Access, Outcome
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError, InputError
from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.base.messages import counted
from eurovoc_kg.graph.namespaces import DCT
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.search.concepts import ConceptFinder
from eurovoc_kg.search.index import SearchIndex
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.tidy import document_id, one_line
from eurovoc_kg.steps import search
from eurovoc_kg.steps.similarity import StoredSimilarity
from eurovoc_kg.steps.step import Contents
from eurovoc_kg.text.celex import celex_number
from eurovoc_kg.text.languages import language_code

if TYPE_CHECKING:
    from eurovoc_kg.api.profiler import Profiler

logger = logging.getLogger(__name__)

_OPENING = 120
IN_MEMORY_UP_TO = 500
"""So few documents are indexed on the spot, and a reader leaves the workspace as it is."""


@dataclass
class Resources:
    inputs: Contents
    profiler: "Profiler | None" = None

    @cached_property
    def gazetteer(self) -> search.Gazetteers:
        return search.Gazetteers(self.inputs.thesaurus)

    @cached_property
    def index(self) -> SearchIndex:
        return search.search_index(self.inputs, self.gazetteer)

    @cached_property
    def concepts(self) -> ConceptFinder:
        return ConceptFinder(self.inputs.thesaurus)

    @cached_property
    def subjects(self) -> Sparse:
        return search.document_subjects(self.inputs)

    @cached_property
    def versions(self) -> dict[str, dict[str, int]]:
        """Each work's rows by language."""
        found: dict[str, dict[str, int]] = {}
        for row, entry in enumerate(self.inputs.texts.entries()):
            found.setdefault(entry.id, {})[entry.language] = row
        return found

    @cached_property
    def titles(self) -> list[str]:
        """By row. A document without one is known by its opening."""
        found = self.inputs.ask("pipeline/document-values", ["documents"], property=DCT.title)
        stated = {document: title.value for document, title in found.terms}
        if len(stated) == len(self.inputs.document_nodes):
            return [stated[node] for node in self.inputs.document_nodes]
        documents = self.inputs.texts.documents
        return [d.title or one_line(d.text[:_OPENING]) for d in documents]

    @cached_property
    def similarity(self) -> StoredSimilarity:
        return StoredSimilarity(self.inputs)

    def concept(self, written: str, language: str = "en") -> int:
        return self.concepts.lookup.one(written, language)

    def stored(self, id: str, language: str | None) -> Document:
        work = document_id(id)
        versions = sorted(self.versions.get(work, ()))
        if not versions:
            raise InputError(f"The workspace has no document {work}.")
        wanted = language_code(language) if language else min(versions, key="en".__ne__)
        chosen = closest(wanted, versions)
        if chosen is None:
            raise InputError(f"{work} is not held in {wanted}, only in {', '.join(versions)}.")
        if not search.unindexed_documents(self.inputs):
            return self.index.document(self.versions[work][chosen])
        return next(d for d in self.inputs.texts.with_ids({work}) if d.language == chosen)

    def holds(self, document: Document) -> bool:
        """Whether this very text is stored under this id."""
        is_known = document.language in self.versions.get(document.id, ())
        return is_known and self.stored(*document.key).full_text == document.full_text


class Resourceful(Access):
    _kept: Resources | None = None

    def document(self, id: str, *, language: str | None = None) -> Document:
        """A stored document with its text: in English, if there is a choice and none is made."""
        return self._resources().stored(id, language)

    def holds(self, id: str) -> bool:
        """Whether the workspace has a document with this id."""
        return document_id(id) in self._resources().versions

    def _resources(self, indexed: bool = False) -> Resources:
        """With `indexed`, a large collection first gets its search index written."""
        inputs = self._reading()
        kept = self._kept if self._kept and self._kept.inputs is inputs else Resources(inputs)
        self._kept = kept
        waiting = search.unindexed_documents(inputs) if indexed and "index" not in vars(kept) else 0
        if waiting <= IN_MEMORY_UP_TO:
            return kept
        logger.info("Indexing the words of %s. This is done once.", counted(waiting, "document"))
        try:
            self._refresh([search.SEARCH], {})
        except (BusyError, PermissionError):
            logger.info("The workspace cannot be written to now, so the index is not kept.")
        return self._resources()

    @contextmanager
    def _writing(
        self, settings: dict[str, Any] | None = None, creating: bool = False
    ) -> Iterator[tuple[Draft, Outcome]]:
        self._kept = None  # It holds the old state, which the publish should clear.
        with super()._writing(settings, creating) as writing:
            yield writing

    @contextmanager
    def _writing_about(self, resources: Resources) -> Iterator[tuple[Draft, Outcome]]:
        """For results that were worked out from `resources`, before the lock was taken."""
        with self._writing() as (draft, outcome):
            read = resources.inputs.state.layers
            if any(draft.layers.get(x) != read.get(x) for x in ("documents", "structure")):
                raise BusyError("Another command has just changed the workspace. Try again.")
            yield draft, outcome

    def _is_id(self, source: object) -> bool:
        return isinstance(source, str) and self.holds(source)

    def one_document(self, source: Source | Corpus, language: str | None = None) -> Document:
        """A stored document by its id, or else the only document of a source."""
        if self._is_id(source):
            return self.document(str(source), language=language)
        is_bare = isinstance(source, str) and not re.search(r"[/\\.:]|^-$", source)
        if is_bare and not Path(str(source)).exists() and not celex_number(str(source)):
            raise InputError(f"The workspace has no document {source}, and there is no such file.")
        found = list(islice(Corpus.of([source], language), 2))
        if len(found) > 1:
            raise InputError(
                "This source holds several documents. Give one, or add them and give an id."
            )
        return found[0]
