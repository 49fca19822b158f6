"""The pages for a pasted or stored document."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Depends, Form, HTTPException, Response, UploadFile
from pydantic import BaseModel, Field

from eurovoc_kg.api import profiling, reviewing
from eurovoc_kg.api.confirming import Offer, offers, offers_of
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.indexing.local.model import can_read
from eurovoc_kg.profile.profile import Summary
from eurovoc_kg.sources.formats import without_suffix
from eurovoc_kg.web import texts
from eurovoc_kg.web.guards import same_origin
from eurovoc_kg.web.keeping import keep_texts
from eurovoc_kg.web.options import LARGEST_BODY, too_large
from eurovoc_kg.web.page_queue import give_way
from eurovoc_kg.web.pages.audit import number_of_proposals
from eurovoc_kg.web.pages.context import Context, PageContext, link
from eurovoc_kg.web.pages.descriptors import TickedList, listing
from eurovoc_kg.web.pages.sign_in import require_writer
from eurovoc_kg.web.problems import status_and_message
from eurovoc_kg.web.profile_worker import profile_content
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()
unqueued = APIRouter()
"""Routes that begin a profile, or join a batch, before they wait for their turn."""

_SENTENCES = 2
_MOST_TEXTS = 10
_PASTED = "Your text"
# A suggestion that scores below this share of the best one is not shown.
_LEAST_SHARE_OF_BEST = 0.1


class TextForm(BaseModel):
    """The form's text and files, or the texts that a result page sends again with their names."""

    text: list[str] = []
    title: list[str] = []
    language: list[str] = []
    name: list[str] = []
    file: list[UploadFile | str] = []
    labels: str = ""
    relabel: str = ""

    @property
    def files(self) -> list[UploadFile]:
        return [x for x in self.file if not isinstance(x, str) and x.filename]

    def readers(self) -> Iterator[tuple[str, Callable[[], Document]]]:
        """Each name with a function that reads its document."""
        sent = zip_longest(self.name, self.text, self.language, self.title, fillvalue="")
        for name, text, language, title in sent:
            if (title + text).strip():
                yield name or _PASTED, partial(texts.from_text, text, language, title)
        for file in self.files:
            name, language = str(file.filename), next(iter(self.language), "")
            yield name, partial(texts.from_file, name, file.file.read(), language)


class KeptText(TickedList):
    """A text that was indexed, with the subjects to keep it with."""

    name: str = _PASTED
    id: str = Field("", max_length=200)
    title: str = ""
    text: str = ""
    language: str = ""


@router.get("/")
def home(context: Context) -> Response:
    return _form(context)


@unqueued.post("/")
def analyse(context: Context, form: Annotated[TextForm, Form()]) -> Response:
    """Show the analysis of each text and file that was sent."""
    context.choose_language(form.labels)
    typed, language = next(iter(form.text), ""), next(iter(form.language), "")
    readers = list(form.readers())
    if form.relabel and not form.name and not form.files:
        return _form(context, typed, language)
    if not 0 < len(readers) <= _MOST_TEXTS:
        wanted = (
            f"Give {_MOST_TEXTS} files at most." if readers else "Paste a text or choose a file."
        )
        return _form(context, typed, language, [wanted])
    begun, problems = [], []
    for name, read in readers:
        try:
            begun.append(_analysis(context, name, read()))
        except (InputError, HTTPException) as error:
            problem = status_and_message(error)[1]
            problems.append(problem if name in problem else f"{name}: {problem}")
            if name == _PASTED and not form.name:  # Show the form again, so the text is not lost.
                return _form(context, typed, language, problems)
    if not begun:
        return _form(context, typed, language, problems)
    with context.site.pages.turn(context.request):
        analyses = [finish() for finish in begun]
        return context.render("document", view="", analyses=analyses, problems=problems)


@router.post("/keep", dependencies=[Depends(same_origin)])
def keep(context: Context, form: Annotated[KeptText, Form()]) -> Response:
    """Store a text with its subjects. If that fails, its page comes back as it was sent."""
    document = texts.from_text(form.text, form.language, form.title)
    status, problems = 200, []
    try:
        require_writer(context)
        if form.missing.strip():
            form = form.with_missing(context)
        elif not form.subject:
            raise InputError("Tick or add a descriptor first.")
        else:
            given = replace(document, id=form.id.strip(), subjects=tuple(form.subject))
            offered = [form.offer(context.graph)]
            (kept,) = keep_texts(context.site.reloader, [given], context.who, offered)
            return context.redirect(link("/desk/document", id=kept.id, language=kept.language))
    except (EurovocKgError, HTTPException) as error:
        status, problem = status_and_message(error)
        problems = [problem]
    analyses = [_analysis(context, form.name, document, form)()]
    return context.render("document", status, view="", analyses=analyses, problems=problems)


def _analysis(
    context: PageContext, name: str, document: Document, sent: KeptText | None = None
) -> Callable[[], dict[str, Any]]:
    """Begins the analysis of a new text, and gives a function that finishes it."""
    if not document.full_text:
        raise InputError("It has no text.")
    if context.graph.indexer().objection(document):
        raise InputError(
            f"It seems to be in {document.language!r}, which the thesaurus lacks. "
            "If it is not, choose its language."
        )
    graph, profile = context.graph, _profile(context, document)
    scored = context.site.batcher.add(suggested, [document], graph.indexer())

    def finish() -> dict[str, Any]:
        ((offer, features),) = scored()
        listed = descriptor_list(graph, document, context.language, offer, [], features, sent)
        iris = [row.concept.uri for row in listed["rows"]]
        return {
            "name": name,
            "document": document,
            "summaries": summaries(graph, document, iris, context.language),
            "id": sent.id if sent else without_suffix(name),
            **listed,
            **profile(),
        }

    return finish


@unqueued.get("/document")
def stored(
    context: Context,
    id: str,
    language: str | None = None,
    view: Literal["descriptors", "summaries", "profile"] = "descriptors",
) -> Response:
    document = stored_document(context, id, language)
    if view == "profile":
        content = _profile(context, document)
    else:
        content = partial(_by_descriptor, context, document, view)
    with context.site.pages.turn(context.request):
        analysis = {"name": document.id, "document": document, **content()}
        return context.render("document", view=view, analyses=[analysis])


def _by_descriptor(context: PageContext, document: Document, view: str) -> dict[str, Any]:
    """A stored document's descriptors, or the summaries for them, the assigned ones first."""
    graph = context.graph
    (offer,) = offers(graph.indexer().model, [document])
    assigned = [graph.thesaurus.iris[x] for x in reviewing.assigned(graph.contents, document)]
    context.note_ranks_seen(document.id)
    if view == "descriptors":
        return descriptor_list(graph, document, context.language, offer, assigned)
    iris = sorted([*_shown(offer), *assigned], key=lambda x: x not in assigned)
    return {"summaries": summaries(graph, document, iris, context.language)}


def stored_document(context: PageContext, id: str, language: str | None) -> Document:
    try:
        return context.graph.document(id, language=language)
    except InputError as error:
        raise HTTPException(404, str(error)) from error


def _form(
    context: PageContext, text: str = "", language: str = "", problems: Sequence[str] = ()
) -> Response:
    limits = {
        "suffixes": texts.SUFFIXES,
        "largest": LARGEST_BODY,
        "too_large": too_large(LARGEST_BODY),
    }
    form = {"text": text, "language": language, "problems": problems, **limits}
    status = 400 if problems else 200
    proposals = number_of_proposals(context.graph.contents)
    return context.render("home", status, proposals=proposals, **form)


def suggested(documents: list[Document], indexer: Indexer) -> list[tuple[Offer, Features]]:
    """For new texts, with their features, so that they need not be read again."""
    model = indexer.model
    features = model.featurizer.features(documents)
    is_read = np.array([can_read(model, document.language) for document in documents])
    found = offers_of(model, m.scale_rows(model.scores(features, model.thesaurus.live), is_read))
    return [(offer, features[row : row + 1]) for row, offer in enumerate(found)]


def _shown(offer: Offer) -> list[str]:
    least = _LEAST_SHARE_OF_BEST * max(offer.scores.values(), default=0)
    return [iri for iri, score in offer.scores.items() if score >= least]


def descriptor_list(
    graph: Snapshot,
    document: Document,
    language: str,
    offer: Offer,
    assigned: list[str],
    features: Features | None = None,
    sent: TickedList | None = None,
) -> dict[str, Any]:
    """The best suggestions, then a stored document's other descriptors or those that were sent."""
    selected = list(offer.selected)
    form = sent or TickedList(subject=selected, suggested=_shown(offer), selected=selected)
    iris = [*form.suggested, *assigned, *form.subject]
    found = listing(graph, document, iris, language, offer.scores, features=features)
    return {**found, "assigned": assigned, "form": form}


def _profile(context: PageContext, document: Document) -> Callable[[], dict[str, Any]]:
    """Begins the profile, and gives a function that waits for it."""
    process, language = context.site.profiles, context.language
    here = partial(profile_content, context.graph, document, language)
    if not process:
        return here
    begun = process.submit(document, language)

    def content() -> dict[str, Any]:
        if not begun.done():
            give_way(context.request)
        return begun.result() or here()

    return content


def summaries(
    graph: Snapshot, document: Document, iris: Iterable[str], language: str
) -> list[Summary]:
    """For each of the descriptors on which the text says something."""
    found = (
        profiling.summary(graph.session, document, iri, language, _SENTENCES, store=False)
        for iri in dict.fromkeys(iris)
        if iri in graph.thesaurus.numbers and not graph.indexer().objection(document)
    )
    return [summary for summary in found if summary.sentences]
