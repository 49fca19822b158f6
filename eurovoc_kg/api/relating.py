"""Similar documents."""

from typing import Any

from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.querying import Querying
from eurovoc_kg.errors import InputError
from eurovoc_kg.graph.results import Result
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.duplicates import DUPLICATES
from eurovoc_kg.steps.relate import RELATE
from eurovoc_kg.text.languages import language_code


class Relating(Querying):
    def relate(self, **settings: Any) -> Outcome:
        """Link each document to its translations, nearest neighbours and near-duplicates."""
        return self._refresh([RELATE, DUPLICATES], settings)

    def similar(
        self, id: str, *, language: str | None = None, in_language: str | None = None
    ) -> Result:
        """A stored document's translations, then its neighbours."""
        inputs, work = self._reading(), document_id(id)
        inputs.require("similarity")
        versions = sorted(e.language for e in inputs.texts.entries() if e.id == work)
        if not versions:
            raise InputError(f"The workspace has no document {work}.")
        chosen = language_code(language) if language else min(versions, key="en".__ne__)
        if chosen not in versions:
            raise InputError(f"{work} is not held in {chosen}, only in {', '.join(versions)}.")
        wanted = language_code(in_language) if in_language else ""
        return self.query("similar-documents", id=work, language=chosen, inLanguage=wanted)
