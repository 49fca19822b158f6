"""Signing in with a name and the server's token, if it has one, and choosing a label language."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.web import guards
from eurovoc_kg.web.pages.context import NAME_COOKIE, Context, PageContext, back_to, remember

router = APIRouter()


def require_writer(context: PageContext) -> None:
    guards.same_origin(context.request)
    if context.refusal:
        raise HTTPException(403, context.refusal)


async def _writer(context: Context) -> PageContext:
    require_writer(context)
    return context


Writer = Annotated[PageContext, Depends(_writer)]
"""The context of a visitor who may write. Routes that write take it, or call `require_writer`."""


@router.get("/labels")
async def choose_labels(context: Context) -> Response:
    """Remember the label language that the address names."""
    return context.with_language_cookie(Response(status_code=204))


@router.get("/sign-in")
async def form(context: Context, back: str = "/") -> Response:
    return context.render("sign_in", back=back, name=context.who, problem="")


@router.post("/sign-in", dependencies=[Depends(guards.same_origin)])
async def sign_in(
    context: Context,
    name: Annotated[str, Form(max_length=100)] = "",
    token: Annotated[str, Form()] = "",
    back: Annotated[str, Form()] = "/",
) -> Response:
    try:
        name = reviewer_name(name)
    except InputError as error:
        return context.render("sign_in", 400, back=back, name=name, problem=str(error))
    response, cookie = back_to(back), guards.token_cookie(token)
    if context.options.token is not None:
        if not guards.is_token(context.request, cookie):
            return context.render(
                "sign_in", 403, back=back, name=name, problem="The token is wrong."
            )
        is_secure = context.request.url.scheme == "https"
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
