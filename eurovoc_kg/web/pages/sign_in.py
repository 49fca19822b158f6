"""A visitor's name, and the token where the server has one."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from fastapi.responses import RedirectResponse

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.web import guards
from eurovoc_kg.web.pages.visit import NAME_COOKIE, Visit, Visitor, remember

router = APIRouter()


def require_writer(visit: Visit) -> None:
    guards.same_origin(visit.request)
    if visit.refusal:
        raise HTTPException(403, visit.refusal)


async def _writer(visit: Visitor) -> Visit:
    require_writer(visit)
    return visit


Writer = Annotated[Visit, Depends(_writer)]
"""Every route that changes anything takes one, or calls `require_writer`."""


def back_to(path: str) -> RedirectResponse:
    """Only ever to a page of this server."""
    return RedirectResponse(path if re.fullmatch(r"/(\w[!-~]*)?", path) else "/", 303)


@router.get("/sign-in")
async def form(visit: Visitor, back: str = "/") -> Response:
    return visit.page("sign_in", back=back, name=visit.who, problem="")


@router.post("/sign-in", dependencies=[Depends(guards.same_origin)])
async def sign_in(
    visit: Visitor,
    name: Annotated[str, Form(max_length=100)] = "",
    token: Annotated[str, Form()] = "",
    back: Annotated[str, Form()] = "/",
) -> Response:
    try:
        name = reviewer_name(name)
    except InputError as error:
        return visit.page("sign_in", 400, back=back, name=name, problem=str(error))
    response, cookie = back_to(back), guards.token_cookie(token)
    if visit.options.token is not None:
        if not guards.is_token(visit.request, cookie):
            return visit.page("sign_in", 403, back=back, name=name, problem="The token is wrong.")
        is_secure = visit.request.url.scheme == "https"
        response.set_cookie(
            guards.TOKEN_COOKIE, cookie, httponly=True, samesite="strict", secure=is_secure
        )
    remember(response, NAME_COOKIE, name)
    return response


@router.post("/sign-out", dependencies=[Depends(guards.same_origin)])
async def sign_out() -> Response:
    response = back_to("/")
    for cookie in (guards.TOKEN_COOKIE, NAME_COOKIE):
        response.delete_cookie(cookie)
    return response
