"""The proposals with their evidence, editing and deciding on them, and what comes of it."""

import math
import threading
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Depends, Form, Query, Response
from fastapi.responses import HTMLResponse
from pydantic.dataclasses import dataclass

from eurovoc_kg.api import auditing
from eurovoc_kg.api.editing import editing
from eurovoc_kg.api.revising import AcceptedChanges
from eurovoc_kg.api.session import Session
from eurovoc_kg.audit.changes import KINDS
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.edits.amending import LAST_IS_OPTIONAL, NAMES, Amendment
from eurovoc_kg.edits.deciding import ConflictError
from eurovoc_kg.edits.decisions import AREA, standing
from eurovoc_kg.edits.proposal_edits import standing_edits
from eurovoc_kg.edits.proposal_list import AUDIT_LAYERS, audit_layers, kind_of, listed_proposals
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.steps.audit import AUDIT
from eurovoc_kg.web.guards import WITH_INLINE_CODE
from eurovoc_kg.web.pages.context import Context, Fields, PageContext, back_to
from eurovoc_kg.web.pages.sign_in import Writer
from eurovoc_kg.web.proposal_cards import amendment_of, card_of

router = APIRouter()

_PAGE = 10
_REPORTING = threading.Lock()
_INLINE = {"Content-Security-Policy": WITH_INLINE_CODE}
_Action = Literal["accept", "reject", "withdraw", "save", "reverse", "discard"]


@dataclass
class _Filter:
    kind: str = ""
    status: Literal["", "open", "accepted", "rejected"] = ""
    q: str = ""
    page: Annotated[int, Query(ge=1)] = 1
    at: str = ""
    """The code of a proposal that must be shown, whatever the rest says."""


_Chosen = Annotated[_Filter, Depends()]


class _Refusal(NamedTuple):
    """Why a form was not recorded, and what was typed in it."""

    form: str
    """A proposal's code, or the kind of an own proposal."""
    lines: list[str]
    earlier: list[str]
    typed: Mapping[str, str]

    @classmethod
    def of(cls, form: str, error: InputError, typed: Mapping[str, str]) -> "_Refusal":
        if isinstance(error, ConflictError):
            remedy = "Nothing was recorded. To go ahead, withdraw an earlier decision:"
            return cls(form, [*error.lines, remedy], list(error.earlier), typed)
        return cls(form, [str(error)], [], typed)


@router.get("/audit")
def audit(context: Context, chosen: _Chosen) -> Response:
    return _page(context, chosen)


@router.post("/audit")
def decide(
    context: Writer,
    chosen: _Chosen,
    form: Fields,
    code: Annotated[str, Form()],
    decision: Annotated[_Action, Form()],
    shown: Annotated[str, Form()] = "",
    shown_status: Annotated[str, Form()] = "open",
) -> Response:
    """The form repeats each field as it was shown, so that only what was changed is written."""
    fields = {x[4:]: form.get(x[4:], form[x]) for x in form if x.startswith("was_")}
    typed = {name: text for name, text in fields.items() if text != form[f"was_{name}"]}
    try:
        with editing(context.graph.session, context.who, context.language) as editor:
            editor.require_as_shown(code, shown, shown_status)
            if decision == "discard":
                editor.discard(code)
            else:
                amendment = amendment_of(typed, fields)._replace(reverse=decision == "reverse")
                editor.edit(code, amendment)
                editor.note(code, typed.get("note"))
            if decision in ("accept", "reject", "withdraw"):
                editor.decide(decision, code)
    except InputError as error:
        chosen.at = chosen.at or code
        return _page(context, chosen, _Refusal.of(chosen.at, error, typed))
    return _back(context, chosen.at or code)


@router.post("/audit/own")
def propose(
    context: Writer,
    chosen: _Chosen,
    own: Annotated[str, Form()],
    form: Fields,
) -> Response:
    names = [form.get(f"name{n}", "") for n in range(len(NAMES.get(own, ())))]
    try:
        with editing(context.graph.session, context.who, context.language) as editor:
            code = editor.propose(own, names, Amendment())
            editor.note(code, form.get("note") or None)
    except InputError as error:
        return _page(context, chosen, _Refusal.of(own, error, form))
    return _back(context, code)


def _back(context: PageContext, code: str) -> Response:
    return back_to(f"{context.here('/audit', at=code)}#proposal-{code}")


def _page(context: PageContext, chosen: _Filter, refusal: _Refusal | None = None) -> Response:
    graph, language = context.graph, context.language
    listed = listed_proposals(graph.contents)
    kinds = Counter(kind_of(x.change) for x in listed.values())
    kind = chosen.kind if chosen.kind in (*KINDS, "all") else next(iter(kinds), KINDS[0])
    if chosen.at in listed and kind != "all":
        kind = kind_of(listed[chosen.at].change)
    of_kind = {code: x for code, x in listed.items() if kind in ("all", kind_of(x.change))}

    def is_wanted(code: str) -> bool:
        text = f"{code} {of_kind[code].change.in_words(graph.thesaurus, language)}"
        is_found = folded(chosen.q.strip()) in folded(text)
        return code == chosen.at or (is_found and chosen.status in ("", of_kind[code].status))

    codes = list(filter(is_wanted, of_kind))
    pages = math.ceil(len(codes) / _PAGE)
    page = codes.index(chosen.at) // _PAGE + 1 if chosen.at in codes else chosen.page
    page = max(min(page, pages), 1)

    def card(code: str) -> dict[str, Any]:
        return card_of(graph, listed[code], language, context.who)

    def here(**changes: Any) -> str:
        return context.here("/audit", **{"kind": kind, "page": "", "at": ""} | changes)

    return context.render(
        "audit",
        409 if refusal else 200,
        here=here,
        stale=next(filter(None, map(graph.staleness, AUDIT_LAYERS)), ""),
        kinds={name: kinds[name] for name in KINDS} | {"all": len(listed)},
        kind=kind,
        statuses=Counter(x.status for x in of_kind.values()),
        chosen=chosen,
        accepted=sum(x.status == "accepted" for x in listed.values()),
        cards=list(map(card, codes[_PAGE * (page - 1) : _PAGE * page])),
        problem=refusal,
        earlier=[card(code) for code in (refusal.earlier if refusal else ()) if code in listed],
        own_kind=refusal.form if refusal and refusal.form in KINDS else kind,
        own_names=NAMES,
        last_is_optional=LAST_IS_OPTIONAL,
        page=page,
        pages=pages,
        following=next(iter(codes[_PAGE * page :]), ""),
    )


def number_of_proposals(contents: Contents) -> int:
    """As many as are listed, without the time that reading them takes."""
    journal = contents.state.journal
    return len({*_audit_codes(contents), *standing_edits(journal), *standing(journal)})


@cached
def _audit_codes(contents: Contents) -> list[str]:
    layers = list(audit_layers(contents.state.layers))
    return [row["code"] for row in contents.ask("workbench/proposal-codes", layers)]


@router.get("/audit/changes")
def sheet(context: Context) -> Response:
    changes = AcceptedChanges(context.graph.contents, context.language)
    return HTMLResponse(changes.sheet(back="/audit"), headers=_INLINE)


@router.get("/audit/change-set.zip")
def change_set(context: Context) -> Response:
    content = AcceptedChanges(context.graph.contents, context.language).zipped()
    attachment = {"Content-Disposition": 'attachment; filename="change-set.zip"'}
    return Response(content, media_type="application/zip", headers=attachment)


@router.get("/audit/report")
def report(context: Context) -> Response:
    """The report of the newest state, since that has the decisions made after the snapshot."""
    AUDIT.stored(context.graph.contents.state)
    workspace, cache = context.graph.session.workspace, context.graph.contents.cache
    entries = context.graph.contents.state.journal.length(AREA)
    wanted = (workspace.manifest() or Manifest()).generation, entries, context.language
    with _REPORTING:
        if report not in cache or cache[report][0] != wanted:
            contents = Session(workspace).read()
            cache[report] = wanted, auditing.report(contents, context.language, back="/audit")
        return HTMLResponse(cache[report][1], headers=_INLINE)
