"""Auditing the thesaurus."""

from typing import Any

from eurovoc_kg.api.access import Access, Outcome
from eurovoc_kg.steps.audit import AUDIT


class Auditing(Access):
    def audit(self, **settings: Any) -> Outcome:
        """Find topics, link them to the thesaurus, and write metrics and proposals."""
        return self._refresh([AUDIT], settings)
