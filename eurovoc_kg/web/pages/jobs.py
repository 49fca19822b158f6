"""Starting, following and stopping long jobs, and the page that lists the workspace's layers."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response

from eurovoc_kg.base.errors import not_one_of
from eurovoc_kg.web.job_worker import JOBS
from eurovoc_kg.web.pages.context import Context, PageContext, back_to, wants_html
from eurovoc_kg.web.pages.sign_in import Writer

router = APIRouter()


async def _known(name: str) -> str:
    if name not in JOBS:
        raise HTTPException(404, str(not_one_of("job", name, JOBS)))
    return name


_Name = Annotated[str, Depends(_known)]


@router.get("/workspace")
def workspace(context: Context) -> Response:
    return context.render("workspace", layers=context.graph.status())


@router.get("/jobs/{name}")
async def follow(context: Context, name: _Name) -> Response:
    return _state(context, name)


@router.post("/jobs/{name}")
def start_or_stop(
    context: Writer,
    name: _Name,
    back: Annotated[str, Form()] = "/workspace",
    stop: Annotated[bool, Form()] = False,
) -> Response:
    (context.site.jobs.stop if stop else context.site.jobs.start)(name)
    return back_to(back) if wants_html(context.request) else _state(context, name)


def _state(context: PageContext, name: str) -> Response:
    return context.render("job", name=name)
