"""A stand-in for Cellar on loopback: real SPARQL on a small store, and its REST interface."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, quote, unquote

from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from eurovoc_kg.net import retry
from tests.support import serving

PO = "http://publications.europa.eu"
AUTHORITY = f"{PO}/resource/authority"
MEDIA_TYPES = {
    "xhtml": "application/xhtml+xml",
    "html": "text/html",
    "zip": "application/zip;mtype=fmx4",
    "fmx4": "application/xml;type=fmx4",
    "pdfa1a": "application/pdf;type=pdfa1a",
}


class Cellar:
    def __init__(self):
        self.store = Store()
        self.files = {}
        self.offers = {}
        self.requests = []
        self.faults = {}
        """Part of a path, to the replies that come before the right one."""
        self.row_cap = None
        self.silent_cap = None
        """The most rows of any result. The others are dropped without a word."""
        self.queries = []
        self.rows_sent = 0
        self.no_format = b"cellar identifier cellar:0 does not hold a content datastream"
        self.unknown = b"Resource [system 'celex' - id 'x'] not found."

    def work(self, celex, date, kind, descriptors, numbered=True):
        about = "".join(
            f"; cdm:work_is_about_concept_eurovoc <http://eurovoc.europa.eu/{d}>"
            for d in descriptors
        )
        self.offers[celex] = {}
        number = f'cdm:resource_legal_id_celex "{celex}"; ' if numbered else ""
        self._load(
            f"<{self._iri(celex)}> {number}"
            f'cdm:work_date_document "{date}"^^<http://www.w3.org/2001/XMLSchema#date>; '
            f"cdm:work_has_resource-type <{AUTHORITY}/resource-type/{kind}> {about} ."
        )

    def text(self, celex, language, title, form, *contents, negotiable=True):
        expression = f"{self._iri(celex)}.{language}"
        manifestation = f"{expression}.{form}"
        items = [f"{manifestation}/DOC_{number + 1}" for number in range(len(contents))]
        self.files.update(
            {i.removeprefix(PO): (form, c) for i, c in zip(items, contents, strict=True)}
        )
        if negotiable:
            self.offers[celex][language, form] = items
        self.title(celex, language, title)
        self._load(
            f"<{manifestation}> cdm:manifestation_manifests_expression <{expression}>; "
            f'cdm:manifestation_type "{form}" . '
            + "".join(
                f"<{item}> cdm:item_belongs_to_manifestation <{manifestation}> . " for item in items
            )
        )

    def title(self, celex, language, title):
        expression = f"{self._iri(celex)}.{language}"
        self._load(
            f"<{expression}> cdm:expression_belongs_to_work <{self._iri(celex)}>; "
            f"cdm:expression_title {json.dumps(title, ensure_ascii=False)}; "
            f"cdm:expression_uses_language <{AUTHORITY}/language/{language.upper()}> ."
        )

    def release(self, version, date, content):
        """A release of EuroVoc, with this SKOS Core file."""
        work = self._iri(version)
        self.files[f"{work}.1.core/DOC_1".removeprefix(PO)] = "zip", content
        self._load(
            f"<{PO}/eurovoc> <http://www.w3.org/2002/07/owl#sameAs> <{PO}/resource/dataset/eurovoc> ."
            f'<{work}> cdm:work_is_member_of_complex_work <{PO}/eurovoc>; cdm:work_dataset_version "{version}";'
            f'  cdm:work_date_document "{date}"^^<http://www.w3.org/2001/XMLSchema#date> .'
            f"<{work}.1> cdm:expression_belongs_to_work <{work}> ."
            f'<{work}.1.core> cdm:manifestation_manifests_expression <{work}.1>; cdm:manifestation_type "SKOS_CORE" .'
            f'<{work}.1.xl> cdm:manifestation_manifests_expression <{work}.1>; cdm:manifestation_type "SKOS_XL" .'
        )

    def name(self, celex, turtle):
        """Says more of a work. EXPRESSION stands for its English version."""
        work = self._iri(celex)
        self._load(f"<{work}> {turtle.replace('EXPRESSION', f'<{work}.eng>')} .")

    def _iri(self, celex):
        return f"{PO}/resource/cellar/{celex.encode().hex()}"

    def _load(self, turtle):
        self.store.load(f"@prefix cdm: <{PO}/ontology/cdm#> . {turtle}", RdfFormat.TURTLE)

    def answer(self, path, headers, body):
        self.requests.append(path)
        for part, replies in self.faults.items():
            if part in path and replies:
                fault = replies.pop(0)
                return fault() if callable(fault) else fault
        if path == "/webapi/rdf/sparql":
            return self._sparql(parse_qs(body.decode())["query"][0])
        if path in self.files:
            form, content = self.files[path]
            return 200, {"Content-Type": MEDIA_TYPES[form].partition(";")[0]}, content
        written = path.removeprefix("/resource/celex/")
        if unquote(written) not in self.offers or written != quote(unquote(written), safe=""):
            return 404, {}, self.unknown
        if headers.get("Accept-Language") in (None, "ger", "fre"):
            return 400, {}, b"Invalid language"
        for (language, form), items in self.offers[unquote(written)].items():
            if language == headers["Accept-Language"] and MEDIA_TYPES[form] in headers["Accept"]:
                return (303, {"Location": items[0]}, b"") if len(items) == 1 else listing(items)
        return 404, {}, self.no_format

    def _sparql(self, query):
        # As in Virtuoso, a plain literal does not equal an xsd:string.
        if "VALUES ?celex" in query and "^^xsd:string" not in query:
            query = "SELECT * { FILTER(false) }"
        if self.row_cap and " LIMIT " in query:
            query = f"{query.rpartition(' LIMIT ')[0]} LIMIT {self.row_cap}"
        self.queries.append(query)
        result = json.loads(self.store.query(query).serialize(format=QueryResultsFormat.JSON))
        rows = result["results"]["bindings"] = result["results"]["bindings"][: self.silent_cap]
        self.rows_sent += len(rows)
        return 200, {"Content-Type": "application/sparql-results+json"}, json.dumps(result).encode()


@contextmanager
def empty_cellar(monkeypatch, cache):
    """A Cellar that the product is pointed at, with an empty cache and no pause before a retry."""
    service = Cellar()
    monkeypatch.setattr(retry, "BACK_OFF", (0,) * len(retry.BACK_OFF))
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(cache))
    with serving(handler_for(service.answer)) as address:
        monkeypatch.setenv("EUROVOC_KG_CELLAR", address)
        yield service


def listing(items):
    entries = (
        f'<li title="item"><a href="{item}">x</a><ul><li title="stream_name">part.xml</li>'
        f'<li title="stream_order" id="streamOrder">{order}</li></ul></li>'
        for order, item in reversed(list(enumerate(items, start=1)))
    )
    page = f'<html><body><ul><li title="manifestation"><ul>{"".join(entries)}</ul></li></ul>'
    return 300, {"Content-Type": "application/xhtml+xml"}, page.encode()


def handler_for(answer):
    """`answer` takes the path, headers and body, and gives the status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, content = answer(self.path, self.headers, body)
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    return Handler
