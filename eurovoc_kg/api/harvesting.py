"""Acts from EUR-Lex, by way of Cellar."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from eurovoc_kg.api.session import Outcome, Session
from eurovoc_kg.base.errors import EurovocKgError, InputError, check_limit
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.importing.documents import add_documents
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.sources.cellar.references import NamedAct, named_act
from eurovoc_kg.sources.cellar.selection import Selection, cellar_language, eurovoc_iri
from eurovoc_kg.sources.cellar.titles import Titles
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.lists import listed, several

if TYPE_CHECKING:
    from eurovoc_kg.sources.cellar.harvest import FetchResult


@dataclass
class Harvest(Outcome):
    fates: list["FetchResult"] = field(default_factory=list)
    """One for each act and language; none in a harvest of titles."""


def harvest(
    session: Session,
    acts: Sequence[str],
    selection: Selection,
    languages: Sequence[str],
    limit: int | None,
    refresh: bool,
    titles: bool,
) -> Harvest:
    from eurovoc_kg.importing.harvest import harvest_documents
    from eurovoc_kg.sources.cellar.harvest import Status, numbered

    codes = dict.fromkeys(map(cellar_language, split_values(languages)))
    check_limit(limit)
    if titles:
        if acts:
            raise InputError("Choose titles by --since, --until, --type or --about, not by number.")
        wanted_titles = [Titles(selection, code, limit, refresh) for code in codes or [""]]
        return _harvest_titles(session, wanted_titles)
    if bool(acts) == (selection != Selection()):
        raise InputError(
            "Give either CELEX numbers, or a choice by --since, --until, --type or --about."
        )
    wanted, fates = numbered(
        [
            (act, language)
            for act, own in islice(_named(acts) if acts else _selected(selection), limit)
            for language in codes or [own or "en"]
        ]
    )
    outcome, counts = Outcome(), Counter[str]()
    if wanted:
        with session.writing(creating=True) as (draft, outcome, _):
            fetched, counts = harvest_documents(draft, wanted, refresh)
        fates = fetched + fates
    missed = (fate for fate in fates if fate.status not in (Status.FETCHED, Status.HELD))
    left_out = [LeftOut(f"{fate.id} ({fate.language})", fate.detail) for fate in missed]
    return Harvest(outcome.layers, counts, left_out, fates)


def _harvest_titles(session: Session, wanted: list[Titles]) -> Harvest:
    try:
        corpus = Corpus([document for titles in wanted for document in titles])
    except (Unavailable, Refused) as error:
        raise EurovocKgError(f"{error}. What was fetched is kept: run it again later.") from error
    if not corpus.sources:
        return Harvest()
    with session.writing(creating=True) as (draft, outcome, _):
        counts = add_documents(draft, corpus)
    return Harvest(outcome.layers, counts, corpus.left_out)


def eurovoc_iris(session: Session, about: Sequence[str]) -> Iterator[str]:
    for written in several(about):
        if not (iri := eurovoc_iri(written)):
            if "structure" not in (session.workspace.manifest() or Manifest()).layers:
                raise InputError(
                    f"To give the descriptor {written!r} by its label, run "
                    "`eurovoc-kg load eurovoc` first. An id needs no thesaurus."
                )
            contents = session.read()
            iri = eurovoc_iri(contents.thesaurus.iris[contents.lookup.one(written)])
        if not iri:
            raise InputError(f"Cellar is indexed with EuroVoc, and {written!r} is not from it.")
        yield iri


def split_values(values: Sequence[str]) -> list[str]:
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
