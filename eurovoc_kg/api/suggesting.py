"""Suggesting needs little of the API, so the command imports only this, and starts sooner."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from eurovoc_kg.api.indexing import chosen_indexer, readable
from eurovoc_kg.api.session import Session
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.indexing.indexer import Indexed
from eurovoc_kg.sources.corpus import Corpus


def open_session(workspace: str | Path | None, base_iri: str | None = None) -> Session:
    """The session of a workspace, by default that in the folder `kg`."""
    folder = Path("kg" if workspace is None else workspace).expanduser()
    return Session(Workspace(folder, base_iri), is_named=workspace is not None)


def suggest_each(
    session: Session,
    corpus: Corpus,
    *,
    limit: int | None,
    exclude: Sequence[str],
    exclude_subtrees: Sequence[str],
    label_languages: Sequence[str],
    explain: bool,
    model: str | Path | None,
    indexer: str | None,
    formula: str | None,
) -> Iterator[Indexed]:
    chosen = chosen_indexer(session, model).using(indexer, formula)
    return chosen.suggest(
        readable([corpus], None, chosen, allow_empty=True),
        limit=limit,
        exclude=exclude,
        exclude_subtrees=exclude_subtrees,
        label_languages=label_languages,
        explain=explain,
    )
