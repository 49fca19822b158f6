"""Adding and removing documents."""

from eurovoc_kg.api import removal
from eurovoc_kg.api.access import Access, Outcome
from eurovoc_kg.edits.deciding import one_at_a_time
from eurovoc_kg.importing.documents import add_documents
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.steps import pipeline
from eurovoc_kg.text.languages import language_code


class Documents(Access):
    def add(self, *sources: Source | Corpus, language: str | None = None) -> Outcome:
        """Add documents. Of a stored one, a record replaces only the fields that it states."""
        documents = Corpus.of(sources, language)
        with self._writing(creating=True) as (draft, outcome), pipeline.changing_sources(draft):
            outcome.documents = add_documents(draft, documents)
        outcome.left_out = documents.left_out
        return outcome

    def remove(self, *ids: str, language: str | None = None) -> Outcome:
        """Remove works, or one language version of them, and all that is said about them."""
        self._workspace.require()
        with one_at_a_time(self._workspace.root), self._writing() as (draft, outcome):
            version = language and language_code(language)
            outcome.documents["removed"] = removal.remove(draft, ids, version)
        return outcome
