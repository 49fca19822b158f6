"""Making, editing and deciding on proposals."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.edits import deciding, decisions
from eurovoc_kg.edits.amending import Amendment
from eurovoc_kg.edits.editing import Editing
from eurovoc_kg.edits.proposal_list import audit_layers
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.steps.decisions import DECISIONS
from eurovoc_kg.steps.pipeline import staleness

logger = logging.getLogger(__name__)


@contextmanager
def editing(session: Session, who: str | None, language: str | None = None) -> Iterator[Editing]:
    """Records what is done in the block: all of it or, after an error, nothing."""
    session.workspace.require()
    with deciding.one_at_a_time(session.workspace.root):
        contents, name = session.read(), reviewer_name(who)
        audit = audit_layers(session.workspace.require().layers)
        tags = contents.thesaurus.languages
        tag = contents.label_language(language, "en" if "en" in tags or not tags else tags[0])
        editor = Editing(contents, name, tag, audit_layers(contents.state.layers) == audit)
        del contents
        try:
            yield editor
        except InputError:
            if staleness(session.read().state, DECISIONS.layer):
                session.try_to_run()  # An earlier run was stopped before it wrote the graph.
            raise
        if entries := editor.checked_entries():
            session.record(decisions.AREA, entries, name)


def decide(
    session: Session,
    action: deciding.Action,
    codes: Sequence[str],
    who: str | None,
    note: str | None = None,
) -> list[str]:
    """Accept, reject or withdraw, and return each change in words."""
    with editing(session, who) as editor:
        for code in (unique := dict.fromkeys(codes)):
            editor.decide(action, code)
            editor.note(code, note)
        return list(map(editor.in_words, unique))


def propose(
    session: Session,
    kind: str,
    names: Sequence[str],
    amendment: Amendment,
    note: str | None,
    language: str | None,
    who: str | None,
) -> str:
    with editing(session, who, language) as editor:
        code = editor.propose(kind, names, amendment)
        editor.note(code, note)
        words, effect = editor.in_words(code), editor.effect(code)
    logger.info("Accept %s to %s. %s", code, words, effect)
    return code


def edit(
    session: Session,
    code: str,
    amendment: Amendment,
    note: str | None,
    discard: bool,
    who: str | None,
) -> str:
    is_amended = amendment != Amendment() or note is not None
    if is_amended == discard:
        raise InputError("Say what to change, or discard the edits, but not both.")
    with editing(session, who) as editor:
        if discard:
            editor.discard(code)
        else:
            editor.edit(code, amendment)
            editor.note(code, note)
        return editor.in_words(code)
