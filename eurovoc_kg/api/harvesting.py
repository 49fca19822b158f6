"""Acts from EUR-Lex, by way of Cellar."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from eurovoc_kg.api.access import Access, Outcome
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.sources.cellar.references import NamedAct, named_act
from eurovoc_kg.sources.cellar.selection import Selection, eurovoc_iri
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.lists import listed, several
from eurovoc_kg.steps import pipeline
from eurovoc_kg.thesaurus.lookup import Lookup

if TYPE_CHECKING:
    from eurovoc_kg.sources.cellar.harvest import Fate


@dataclass
class Harvest(Outcome):
    fates: list["Fate"] = field(default_factory=list)
    """One for each act and language."""


class Harvesting(Access):
    def harvest(
        self,
        *acts: str,
        since: str | None = None,
        until: str | None = None,
        types: Sequence[str] = (),
        about: Sequence[str] = (),
        languages: Sequence[str] = (),
        limit: int | None = None,
        refresh: bool = False,
    ) -> Harvest:
        """Add acts with their official descriptors. Those already held are not fetched again.

        `acts` are CELEX numbers, ELIs, EUR-Lex addresses, or files that list them. Without any, the
        acts are those that meet all of `since`, `until`, `types` and `about`. Without `languages`,
        an act comes in the language of its address, or else in English.
        """
        from eurovoc_kg.importing.harvest import harvest_documents
        from eurovoc_kg.sources.cellar.harvest import Status, cellar_language, numbered

        selection = Selection.of(since, until, _each(types), self._eurovoc_iris(about))
        codes = dict.fromkeys(map(cellar_language, _each(languages)))
        if bool(acts) == (selection != Selection()):
            raise InputError(
                "Give either CELEX numbers, or a choice by --since, --until, --type or --about."
            )
        if limit is not None and limit < 1:
            raise InputError("The limit must be 1 or more.")
        wanted, fates = numbered(
            [
                (act, language)
                for act, own in islice(_named(acts) if acts else _selected(selection), limit)
                for language in codes or [own or "en"]
            ]
        )
        outcome, counts = Outcome(), Counter[str]()
        if wanted:
            with self._writing(creating=True) as (draft, outcome), pipeline.changing_sources(draft):
                fetched, counts = harvest_documents(draft, wanted, refresh)
            fates = fetched + fates
        missed = (fate for fate in fates if fate.status not in (Status.FETCHED, Status.HELD))
        left_out = [LeftOut(f"{fate.id} ({fate.language})", fate.detail) for fate in missed]
        return Harvest(outcome.layers, counts, left_out, fates)

    def _eurovoc_iris(self, about: Sequence[str]) -> Iterator[str]:
        for written in several(about):
            iri = eurovoc_iri(written)
            if not iri and not (self.exists and "structure" in self._reading().state.layers):
                raise InputError(
                    f"To give the descriptor {written!r} by its label, run "
                    "`eurovoc-kg load eurovoc` first. An id needs no thesaurus."
                )
            iri = iri or eurovoc_iri(self.thesaurus.iris[Lookup(self.thesaurus).one(written)])
            if not iri:
                raise InputError(f"Cellar is indexed with EuroVoc, and {written!r} is not from it.")
            yield iri


def _each(values: Sequence[str]) -> list[str]:
    return " ".join(several(values)).replace(",", " ").split()


def _named(acts: Iterable[str]) -> Iterable[NamedAct]:
    found: dict[NamedAct, None] = {}
    for location, written in listed(acts, lambda act: bool(named_act(act))):
        if not (act := named_act(written)):
            raise InputError(
                f"{location}{written!r} is not a CELEX number such as 32016R0679, "
                "nor the ELI or EUR-Lex address of an act."
            )
        found[act] = None
    return found


def _selected(selection: Selection) -> Iterator[NamedAct]:
    from eurovoc_kg.sources.cellar.catalogue import Catalogue

    try:
        yield from map(NamedAct, Catalogue().numbers(selection))
    except EurovocKgError as error:
        raise EurovocKgError(f"Could not list the acts: {error}. Try again later.") from error
