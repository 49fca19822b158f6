"""The requests that `waits.py` times, in order. Those that write come last.

A name in braces is one of the values of `waits_inputs.py`, but here `text` is the text itself.
"""

import json
import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import httpx
from lxml import html

_PAGE = {"Accept": "text/html"}
_IRI = "http://eurovoc.europa.eu/1372"


class Endpoint(NamedTuple):
    request: str
    """The method and the address."""
    body: Any = None
    """A form. It is sent as JSON where the address ends as in `_JSON`."""
    page: str = ""
    """The page with the form, if its hidden fields are needed."""
    is_repeated: bool = True

    @property
    def method(self) -> str:
        return self.request.split()[0]

    @property
    def path(self) -> str:
        return self.request.split()[1].partition("?")[0]


_JSON = ("/suggest-batch", "/learn", "/detect-language")
_QUERIES = json.dumps({f"q{n}": {"query": "{concept}" + "s" * n} for n in range(10)})
_SPARQL = 'SELECT * { ?document dct:identifier "{id}" ; ?property ?value }'
_PROJECT = "/v1/projects/eurovoc"

_READ = f"""
    / /browse /concept?iri={{concept}} /search?q={{concept}} /search?concept={{concept}}
    /document?id={{id}} /document?id={{id}}&view=summaries /document?id={{id}}&view=profile
    /compare?id={{id}}&other={{own}} /trends /trends?concept={{concept}} /maps /maps?of=places
    /desk /desk/next /desk/document?id={{id}} /desk/confirmed /desk/progress
    /descriptors?q={{concept}} /audit /audit/changes /links /reviews /reviews.ttl /reviews/next
    /review?id={{id}} /query /query/terms /query/concepts?q={{concept}} /sparql?query=ASK%7B%7D
    /resource?iri={_IRI}&facts=true /layer/documents /workspace /jobs/index /labels /sign-in
    /v1/ /v1/vocabs /v1/projects {_PROJECT} /reconcile /reconcile/properties
    /reconcile/suggest/entity?prefix={{concept}} /reconcile/preview?id={_IRI}
    /docs /docs/oauth2-redirect /openapi.json /maps/file?of=documents
"""
_DOWNLOADED = """
    /desk/catalogue?ending=.csv /audit/report /audit/change-set.zip /links/mappings.tsv
"""
ENDPOINTS = [
    *(Endpoint(f"GET {address}") for address in _READ.split()),
    *(Endpoint(f"GET {address}", is_repeated=False) for address in _DOWNLOADED.split()),
    Endpoint("POST /", {"text": "{text}"}),
    Endpoint("POST /sparql", {"query": _SPARQL}),
    Endpoint("POST /query", {"query": _SPARQL}),
    Endpoint("POST /reconcile", {"queries": _QUERIES}),
    Endpoint(f"POST {_PROJECT}/suggest", {"text": "{text}"}),
    Endpoint(
        f"POST {_PROJECT}/suggest-batch",
        {"documents": [{"text": f"{number}. {{text}}"} for number in range(32)]},
    ),
    Endpoint("POST /v1/detect-language", {"text": "{text}", "languages": ["en", "fr"]}),
    Endpoint("POST /sign-in", {"name": "reader"}),
    *(
        Endpoint(f"POST {address}", body, page, is_repeated=False)
        for address, body, page in [
            ("/review?id={id}", {"missing": "{concept}"}, "/review?id={id}"),
            ("/audit/own", {"own": "new-concept", "name0": "fish pen"}, ""),
            ("/audit", {"decision": "reject"}, "/audit?status=open"),
            ("/links", {"decision": "reject"}, "/links?status=accepted"),
            ("/desk/document?id={id}", {"subject": _IRI}, "/desk/document?id={id}"),
            ("/keep", {"text": "{text}", "subject": _IRI}, ""),
            ("/desk/files", {}, ""),
            (f"{_PROJECT}/learn", [{"text": "{text}", "subjects": [{"uri": _IRI}]}], ""),
            ("/jobs/map", {}, ""),
            ("/sign-out", {}, ""),
        ]
    ),
]


def timed(http: httpx.Client, endpoint: Endpoint, values: dict[str, Any]) -> float:
    """The seconds until the whole reply is here. Raises an error if it is a refusal."""
    text = Path(values["text"]).read_text("utf-8")
    names = {name: values[name] for name in ("id", "own", "concept")} | {"text": text}
    in_address = {name: quote(value) for name, value in names.items()}
    address, body = _filled(endpoint.request.split()[1], in_address), _filled(endpoint.body, names)
    if endpoint.page:
        page = http.get(_filled(endpoint.page, in_address), headers=_PAGE).raise_for_status()
        forms = [x for x in html.fromstring(page.text).forms if x.method == "POST"]
        form, *_ = (x for x in forms if urlsplit(x.action).path == endpoint.path)
        body = {x.name: x.value or "" for x in form.inputs if x.get("type") == "hidden"} | body
    sent = {"json" if endpoint.path.endswith(_JSON) else "data": body}
    if endpoint.path == "/desk/files":
        sent = {"files": {"file": ("new.txt", text.encode())}}
    is_page = not endpoint.path.startswith(("/sparql", "/v1", "/reconcile"))
    headers = {"Origin": str(http.base_url).rstrip("/")} | (_PAGE if is_page else {})
    start = time.perf_counter()
    reply = http.request(endpoint.method, address, headers=headers, **sent)
    seconds = time.perf_counter() - start
    if reply.is_error:
        raise RuntimeError(f"status {reply.status_code}")
    return seconds


def _filled(given: Any, names: dict[str, str]) -> Any:
    if isinstance(given, dict):
        return {key: _filled(value, names) for key, value in given.items()}
    if isinstance(given, list):
        return [_filled(value, names) for value in given]
    for name, value in names.items() if given else ():
        given = given.replace(f"{{{name}}}", value)
    return given
