"""/v1: Annif's REST API. One project detects a text's language; the others are each for one."""

from dataclasses import replace
from importlib.metadata import version
from itertools import compress
from typing import Annotated, Any

import simplemma
from fastapi import APIRouter, Body, Depends, Form, HTTPException, Query, Request
from pydantic import BaseModel, Field

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.indexing.indexer import Indexed, Indexer
from eurovoc_kg.steps.model import has_model
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.web import texts
from eurovoc_kg.web.guards import SIGN_IN, same_origin, write_refusal
from eurovoc_kg.web.keeping import keep_texts
from eurovoc_kg.web.pages.context import PageContext
from eurovoc_kg.web.site import Current, site_of
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter(prefix="/v1", tags=["Annif"])

PROJECT = "eurovoc"
_LARGEST_BATCH = 32
_MOST_LEARNT = 1000
_SECONDS_FOR_LEARNING = 30
_CLIENT = "Annif client"
_LANGUAGE_SAMPLE = 10_000


class SuggestOptions(BaseModel):
    limit: int = Field(10, ge=0)
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = Field(None, description="The language of the labels.")


class SuggestForm(SuggestOptions):
    text: str = ""
    metadata_title: str = ""


class BatchDocument(BaseModel):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class BatchRequest(BaseModel):
    documents: list[BatchDocument] = Field(max_length=_LARGEST_BATCH)


class GivenSubject(BaseModel):
    uri: str | None = None
    label: str | None = None


class LearntDocument(BatchDocument):
    subjects: list[GivenSubject] = []


class Subject(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float


class Results(BaseModel):
    results: list[Subject]


class DocumentResults(Results):
    document_id: str | None


class DetectRequest(BaseModel):
    text: str
    languages: list[str] = Field(min_length=1, max_length=5)


async def _project_language(graph: Current, project_id: str) -> str:
    """The project's language; empty for the project that detects the language."""
    if project_id == PROJECT:
        return ""
    name, _, tag = project_id.partition("-")
    if name != PROJECT or not (language := closest(tag, graph.languages)):
        raise HTTPException(404, f"Project '{project_id}' not found")
    return language


ProjectLanguage = Annotated[str, Depends(_project_language)]


@router.get("", include_in_schema=False)
@router.get("/")
async def about() -> dict[str, str]:
    return {"title": "Annif REST API of eurovoc-kg", "version": version("eurovoc-kg")}


@router.get("/vocabs")
async def vocabs(graph: Current) -> dict[str, Any]:
    return {"vocabs": [_vocab(graph)]}


@router.get("/projects")
async def projects(graph: Current) -> dict[str, Any]:
    return {"projects": [_project(graph, tag) for tag in ("", *sorted(graph.languages))]}


@router.get("/projects/{project_id}")
async def project(graph: Current, language: ProjectLanguage) -> dict[str, Any]:
    return _project(graph, language)


async def _has_text(request: Request) -> None:
    """Require the field `text`. FastAPI's own check would also refuse an empty text."""
    if "text" not in await request.form():
        raise InputError("Send a form with the field text.")


@router.post("/projects/{project_id}/suggest", dependencies=[Depends(_has_text)])
def suggest(
    request: Request,
    graph: Current,
    language: ProjectLanguage,
    form: Annotated[SuggestForm, Form()],
) -> Results:
    """Up to `limit` descriptors for a text, the best first."""
    document = texts.from_text(form.text, language, form.metadata_title)
    if graph.indexer().objection(document):
        raise InputError(
            f"The text seems to be in {document.language!r}, which the thesaurus lacks. "
            f"If it is not, use its language's project, such as {PROJECT}-{graph.main_language}."
        )
    return Results(results=_subjects(request, graph, [document], language, form)[0])


@router.post("/projects/{project_id}/suggest-batch")
def suggest_batch(
    request: Request,
    graph: Current,
    language: ProjectLanguage,
    batch: BatchRequest,
    options: Annotated[SuggestOptions, Query()],
) -> list[DocumentResults]:
    documents = [
        texts.from_text(x.text, language, x.metadata.get("title", "")) for x in batch.documents
    ]
    found = _subjects(request, graph, documents, language, options)
    return [
        DocumentResults(results=results, document_id=sent.document_id)
        for sent, results in zip(batch.documents, found, strict=True)
    ]


async def _writer(request: Request) -> str:
    """The name to record. A program sends no Origin; another site's script is refused."""
    if "origin" in request.headers:
        same_origin(request)
    if refusal := write_refusal(request):
        hint = "Send the server's token in the header Authorization: Bearer TOKEN."
        raise HTTPException(403, hint if refusal == SIGN_IN else refusal)
    context = PageContext(request, strict=False)
    return context.who if context.is_signed_in else _CLIENT


@router.post("/projects/{project_id}/learn", status_code=204)
def learn(
    request: Request,
    who: Annotated[str, Depends(_writer)],
    language: ProjectLanguage,
    examples: Annotated[list[LearntDocument], Body(max_length=_MOST_LEARNT)],
) -> None:
    """Store each text, and confirm its subjects. As in Annif, one without subjects is ignored."""
    documents = [
        replace(
            texts.from_text(x.text, language, x.metadata.get("title", "")),
            id=x.document_id or "",
            subjects=tuple(subject.uri or subject.label or "" for subject in x.subjects),
        )
        for x in examples
        if x.subjects
    ]
    if not all(document.full_text for document in documents):
        raise InputError("A document with subjects needs a text.")
    if documents:
        reloader = site_of(request).reloader
        keep_texts(reloader, documents, who)
        reloader.wait_until_learnt(_SECONDS_FOR_LEARNING)


@router.post("/detect-language")
def detect_language(body: DetectRequest) -> dict[str, Any]:
    """The share of the text's words that each language has; null stands for none of them."""
    codes = tuple(dict.fromkeys(map(language_code, body.languages)))
    try:
        shares = simplemma.LanguageDetector(codes).proportion_in_each_language(
            body.text[:_LANGUAGE_SAMPLE]
        )
    except ValueError as error:
        raise InputError(f"{error}.") from error
    ranked = sorted(shares.items(), key=lambda pair: -pair[1])
    return {"results": [{"language": x if x in codes else None, "score": s} for x, s in ranked]}


def _subjects(
    request: Request,
    graph: Snapshot,
    documents: list[Document],
    language: str,
    options: SuggestOptions,
) -> list[list[Subject]]:
    """Each document's suggestions; none if the thesaurus lacks its language."""
    indexer, numbers = graph.indexer(), graph.thesaurus.numbers
    shown = graph.label_language(options.language or language or graph.main_language)
    limit = min(options.limit, len(graph.thesaurus))
    is_read = [limit > 0 and not indexer.objection(document) for document in documents]
    read = list(compress(documents, is_read))
    found = iter(site_of(request).batcher.add(_indexed, read, indexer, limit, shown)())
    return [
        [
            Subject(
                uri=x.uri,
                label=x.label,
                notation=next(iter(graph.browser.notations(numbers[x.uri])), None),
                score=x.score,
            )
            for x in (next(found).suggestions if has_result else ())
            if x.score > 0 and x.score >= options.threshold
        ]
        for has_result in is_read
    ]


def _indexed(documents: list[Document], indexer: Indexer, limit: int, shown: str) -> list[Indexed]:
    return list(indexer.suggest(documents, limit=limit, label_languages=[shown]))


def _vocab(graph: Snapshot) -> dict[str, Any]:
    size = int(graph.thesaurus.live.sum())
    return {"vocab_id": PROJECT, "languages": sorted(graph.languages), "size": size, "loaded": True}


def _project(graph: Snapshot, language: str) -> dict[str, Any]:
    return {
        "project_id": f"{PROJECT}-{language}" if language else PROJECT,
        "name": f"eurovoc-kg, texts in {language or 'any language'}",
        "language": language or graph.main_language,
        "backend": {"backend_id": str(graph.indexer().model.method)},
        "vocab": _vocab(graph),
        "vocab_language": language or graph.main_language,
        "is_trained": has_model(graph.contents.state),
        "modification_time": graph.trained_at,
    }
