"""A pasted or stored document with all that is known of it, and finding documents."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, zip_longest
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException, Query, Response, UploadFile
from pydantic import BaseModel

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.indexing.explanation import Explanation
from eurovoc_kg.profile.profile import Summary
from eurovoc_kg.web import texts
from eurovoc_kg.web.options import LARGEST_BODY, TOO_LARGE
from eurovoc_kg.web.pages.visit import Visit, Visitor
from eurovoc_kg.web.problems import described
from eurovoc_kg.web.snapshot import Descriptor

router = APIRouter()

_SUMMARISED = 6
_SENTENCES = 2
_OTHER_LANGUAGES = 4
_HITS = 10
_CONCEPTS = 6
_MOST_TEXTS = 10
_PASTED = "Your text"


class Given(BaseModel):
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


@router.get("/")
async def home(visit: Visitor) -> Response:
    return _form(visit)


@router.post("/")
def analyse(visit: Visitor, form: Annotated[Given, Form()]) -> Response:
    """Every text and file that was given, each under its name."""
    visit.choose_language(form.labels)
    typed, language = next(iter(form.text), ""), next(iter(form.language), "")
    readers = list(form.readers())
    if form.relabel and not form.name and not form.files:
        return _form(visit, typed, language)
    if not 0 < len(readers) <= _MOST_TEXTS:
        wanted = (
            f"Give {_MOST_TEXTS} files at most." if readers else "Paste a text or choose a file."
        )
        return _form(visit, typed, language, [wanted])
    analyses, problems = [], []
    for name, read in readers:
        try:
            analyses.append(_analysis(visit, name, read()))
        except (InputError, HTTPException) as error:
            problem = described(error)[1]
            problems.append(problem if name in problem else f"{name}: {problem}")
            if name == _PASTED and not form.name:  # Only the form can give the text back.
                return _form(visit, typed, language, problems)
    if not analyses:
        return _form(visit, typed, language, problems)
    return visit.page("document", view="", analyses=analyses, problems=problems)


def _analysis(visit: Visit, name: str, document: Document) -> dict[str, Any]:
    if not document.full_text:
        raise InputError("It has no text.")
    if visit.graph.indexer().objection(document):
        raise InputError(
            f"It seems to be in {document.language!r}, which the thesaurus lacks. "
            "If it is not, choose its language."
        )
    descriptors = visit.graph.descriptors(document, visit.language, stored=False)
    return {
        "name": name,
        "document": document,
        "summaries": _summaries(visit, document, descriptors),
        **_evidence(visit, document, descriptors),
        **_profile(visit, document),
    }


@router.get("/document")
def stored(
    visit: Visitor,
    id: str,
    language: str | None = None,
    view: Literal["descriptors", "summaries", "profile"] = "descriptors",
) -> Response:
    graph, document = visit.graph, held_document(visit, id, language)
    content: dict[str, Any]
    if view == "profile":
        content = _profile(visit, document)
    else:
        descriptors = graph.descriptors(document, visit.language, stored=True)
        visit.note_ranks_seen(document.id)
        if view == "summaries":
            content = {"summaries": _summaries(visit, document, descriptors)}
        else:
            content = _evidence(visit, document, descriptors)
    analysis = {"name": document.id, "document": document, **content}
    return visit.page("document", view=view, analyses=[analysis])


@router.get("/search")
def search(
    visit: Visitor,
    q: Annotated[str, Query(max_length=1000)] = "",
    concept: Annotated[list[str] | None, Query()] = None,
    language: str = "",
    since: str = "",
    until: str = "",
    place: str = "",
    page: Annotated[int, Query(ge=1, le=100_000)] = 1,
) -> Response:
    graph, shown, required = visit.graph, visit.language, concept or []
    filters = {"language": language, "since": since, "until": until, "place": place}
    hits, problem = None, ""
    try:
        if len(graph.catalogue) and (q.strip() or required or any(filters.values())):
            offset = _HITS * (page - 1)
            hits = graph.search(
                q, concepts=required, limit=_HITS, offset=offset, label_language=shown, **filters
            )
    except InputError as error:
        problem = str(error)
    return visit.page(
        "search",
        400 if problem else 200,
        q=q,
        filters=filters,
        required=[graph.catalogue.by_iri(iri, shown) for iri in required],
        concepts=graph.concepts_like(q, shown, _CONCEPTS) if page == 1 else [],
        hits=hits,
        problem=problem,
        page=page,
        pages=-(-hits.total // _HITS) if hits else 0,
    )


def held_document(visit: Visit, id: str, language: str | None) -> Document:
    try:
        return visit.graph.document(id, language=language)
    except InputError as error:
        raise HTTPException(404, str(error)) from error


def _form(
    visit: Visit, text: str = "", language: str = "", problems: Sequence[str] = ()
) -> Response:
    limits = {"suffixes": texts.SUFFIXES, "largest": LARGEST_BODY, "too_large": TOO_LARGE}
    status = 400 if problems else 200
    return visit.page("home", status, text=text, language=language, problems=problems, **limits)


def _evidence(visit: Visit, document: Document, descriptors: list[Descriptor]) -> dict[str, Any]:
    explanations = visit.graph.explanations(document, descriptors)
    return {
        "descriptors": list(zip(descriptors, explanations, strict=True)),
        "title_pieces": list(_pieces(document.title, "title", explanations)),
        "text_pieces": list(_pieces(document.text, "text", explanations)),
    }


def _pieces(
    text: str, field: str, explanations: Sequence[Explanation | None]
) -> Iterator[tuple[str, str]]:
    """The text in order, each piece with the numbers of the descriptors that it speaks for."""
    spans = [
        (span.start, span.end, number)
        for number, evidence in enumerate(explanations)
        if evidence
        for span in (*evidence.label_matches, *(x for word in evidence.words for x in word.spans))
        if span.field == field
    ]
    cuts = sorted({0, len(text), *(cut for start, end, _ in spans for cut in (start, end))})
    places = {cut: place for place, cut in enumerate(cuts)}
    owners: list[set[int]] = [set() for _ in cuts]
    for start, end, number in spans:
        for place in range(places[start], places[end]):
            owners[place].add(number)
    for (start, end), numbers in zip(pairwise(cuts), owners, strict=False):
        yield text[start:end], " ".join(map(str, sorted(numbers)))


def _profile(visit: Visit, document: Document) -> dict[str, Any]:
    graph = visit.graph
    profile = graph.profile(document, label_language=visit.language)
    # The nearest are mostly in the text's own language, and would hide the others.
    met = {document.language, *(other["language"] for other in profile.related)}
    others = sorted(set(graph.catalogue.languages) - met, key=lambda x: (x != visit.language, x))
    abroad = [
        row
        for tag in (others[:_OTHER_LANGUAGES] if profile.related else ())
        for row in graph.similar(document, in_language=tag, limit=1, label_language=visit.language)
    ]
    return {"profile": profile, "abroad": abroad}


def _summaries(visit: Visit, document: Document, descriptors: list[Descriptor]) -> list[Summary]:
    """For the descriptors that people assigned, and then the best suggestions."""
    graph, ordered = visit.graph, sorted(descriptors, key=lambda x: not x.assigned)
    found = (
        graph.summary(document, x.concept.uri, label_language=visit.language, sentences=_SENTENCES)
        for x in ordered[: max(_SUMMARISED, sum(x.assigned for x in ordered))]
        if not graph.indexer().objection(document)
    )
    return [summary for summary in found if summary.sentences]
