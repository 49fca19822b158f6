"""Settling the final subjects of stored documents, and undoing that."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from eurovoc_kg.api.documents import stored
from eurovoc_kg.api.indexing import indexer_of
from eurovoc_kg.api.session import Session
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.edits.confirmations import (
    AREA,
    Confirmation,
    confirmation_entry,
    confirmations,
    undoing_entry,
)
from eurovoc_kg.edits.review_entries import Key
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.selection import select
from eurovoc_kg.steps.house_rules import house_lookup
from eurovoc_kg.steps.model import has_model
from eurovoc_kg.steps.pipeline import require_whole_journal
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Kind

OFFERED = 12
"""So many suggestions are put before a person, or all selected ones if they are more."""


class Offer(NamedTuple):
    """What the indexer suggests for a document."""

    scores: dict[str, float]
    """By IRI, the best first."""
    selected: tuple[str, ...]


def offers(model: Model, documents: Sequence[Document]) -> list[Offer]:
    """The suggestions for stored documents, each from a model that did not see it."""
    held_out = model.training.held_out_for(documents)
    unseen = [documents[at] for at in held_out.unseen]
    return offers_of(model, model.unbiased_scores(held_out, unseen) if unseen else held_out.scores)


def offers_of(model: Model, scores: m.Sparse) -> list[Offer]:
    """An offer for each row of scores."""
    iris, selected, found = model.thesaurus.iris, select(model, scores), []
    for row in range(scores.shape[0]):
        chosen, ranking = dict(m.ranked_row(selected, row)), enumerate(m.ranked_row(scores, row))
        best = {iris[x]: score for rank, (x, score) in ranking if rank < OFFERED or x in chosen}
        found.append(Offer(best, tuple(iris[x] for x in chosen)))
    return found


_with_synonyms = cached(house_lookup)


def lookup_for(contents: Contents, written: str, language: str) -> Lookup:
    """The thesaurus's own names come before the house's synonyms."""
    is_known = contents.lookup.candidates(written, language)
    return contents.lookup if is_known else _with_synonyms(contents)


def descriptor(contents: Contents, written: str, language: str) -> str:
    """The IRI of the descriptor in use that `written` names. The error for an obsolete one names
    its successors."""
    concept = lookup_for(contents, written, language).one(written, language)
    thesaurus = contents.thesaurus
    if thesaurus.live[concept]:
        return thesaurus.iris[concept]
    label = thesaurus.label(concept, language)
    if thesaurus.kinds[concept] != Kind.OBSOLETE:
        raise InputError(f"{label} is a field of the thesaurus, and not a descriptor.")
    heirs = " and ".join(thesaurus.label(x, language) for x in thesaurus.in_use(concept))
    raise InputError(f"{label} is obsolete" + (f". Use {heirs}." if heirs else "."))


def versions(contents: Contents, id: str, language: str | None) -> list[Key]:
    """One version of a stored work or, without a language, all of them."""
    document = stored(contents, id, language)
    languages = [document.language] if language else sorted(contents.versions[document.id])
    return [(document.id, x) for x in languages]


def record(
    contents: Contents,
    lists: Mapping[Key, Iterable[str]],
    who: str | None,
    offered: Mapping[Key, Offer] | None = None,
) -> list[Key]:
    """Put documents' final subjects in the journal: all or, if a name is wrong, none.

    The next write, or the one that `contents` belongs to, puts them in the graph. `offered` is what
    the person was shown; by default, what the model suggests now. Returns the documents whose
    confirmation is new or changed.
    """
    require_whole_journal(contents.state)
    standing, changed = confirmations(contents), {}
    for key, names in lists.items():
        if key not in contents.fingerprints:
            raise InputError(f"The workspace has no document {key[0]} in {key[1]}.")
        before = standing[key].subjects if key in standing else ()
        # What is confirmed may stay, even if a new release has dropped it.
        named = (x if x in before else descriptor(contents, x, key[1]) for x in names)
        subjects = tuple(dict.fromkeys(named))
        if key not in standing or set(subjects) != set(before):
            changed[key] = subjects
    if offered is None:
        offered = _current_offers(contents, changed.keys() - standing.keys())
    entries = []
    for key, subjects in changed.items():
        scores, selected = offered.get(key, Offer({}, ()))
        new = Confirmation(*key, subjects, tuple(scores), selected)
        entries.append(confirmation_entry(new, contents.fingerprints[key]))
    contents.state.journal.append(AREA, entries, who)
    return list(changed)


def record_undoing(contents: Contents, keys: Sequence[Key], who: str | None) -> None:
    """Put in the journal that these versions of a work are no longer confirmed."""
    require_whole_journal(contents.state)
    entries = [undoing_entry(key, contents.fingerprints[key]) for key in keys]
    contents.state.journal.append(AREA, entries, who)


def confirm(
    session: Session, lists: Mapping[Key, Iterable[str]], who: str | None
) -> list[Confirmation]:
    """Confirm any number of documents, by id and language, in one write."""
    record(session.read(), lists, who)
    session.try_to_run()
    standing = confirmations(session.read())
    return [standing[key] for key in lists]


def unconfirm(session: Session, ids: Sequence[str], language: str | None, who: str | None) -> None:
    standing = confirmations(session.read())
    keys = {id: [x for x in versions(session.read(), id, language) if x in standing] for id in ids}
    if open_ids := [id for id, found in keys.items() if not found]:
        raise session.nothing_to_undo(
            f"There is no confirmation to undo for {first_few(open_ids)}."
        )
    record_undoing(session.read(), [key for found in keys.values() for key in found], who)
    session.try_to_run()


def _current_offers(contents: Contents, keys: set[Key]) -> dict[Key, Offer]:
    if not keys or not has_model(contents.state):
        return {}
    documents = [x for x in contents.texts.with_ids({id for id, _ in keys}) if x.key in keys]
    return dict(
        zip((x.key for x in documents), offers(indexer_of(contents).model, documents), strict=True)
    )
