"""Documents described in RDF: by Dublin Core, DCAT, ELI, schema.org or CDM, or by a SELECT."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from eurovoc_kg.base.decoding import JSON_TOO_DEEP
from eurovoc_kg.base.document import CELEX
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.rdf import file_triples
from eurovoc_kg.sources.rdf_selection import selected_in
from eurovoc_kg.sources.rdf_terms import (
    CLASSIFICATIONS,
    CONTENT,
    NAMESPACES,
    field_of,
    is_detail,
    role_of,
)
from eurovoc_kg.sources.rdf_works import RELATIVE, DescribedWork, Statement, documents_of, identity
from eurovoc_kg.sources.readers.json_ld import self_contained
from eurovoc_kg.sources.reading import Located, Options, is_address
from eurovoc_kg.sources.tidy import own_iri
from eurovoc_kg.text.celex import celex_number

_TYPE = NAMESPACES["rdf"] + "type"
_SAME_AS = NAMESPACES["owl"] + "sameAs"
_CELLAR = "http://publications.europa.eu/resource/cellar/"
# A thesaurus may describe itself as a data set, or cite a few sources.
_CONCEPTS_TO_A_WORK = 100
_PREFERRED_LABEL = NAMESPACES["skos"] + "prefLabel"
_SERVICE = "http://www.w3.org/ns/sparql-service-description#Service"


def read(file: File, options: Options) -> Iterator[Located]:
    triples = file_triples(file, _base(file), options.encoding, lenient=True)
    works = selected_in(triples, options) if options.select else described_works(triples)
    yield from documents_of(works, file.location, options)


def read_json_ld(value: Any, file: File, options: Options) -> Iterator[Located]:
    try:
        content = json.dumps(self_contained(value)).encode()
    except RecursionError as error:
        raise InputError(JSON_TOO_DEEP) from error
    local = replace(file, name=file.name.with_suffix(".jsonld"), opener=partial(BytesIO, content))
    return read(local, replace(options, encoding="utf-8"))


def _base(file: File) -> str:
    address = own_iri(file.location) if is_address(file.location) else ""
    return address or RELATIVE + quote(file.name.stem, errors="replace")


def described_works(triples: Iterable[Triple]) -> list[DescribedWork]:
    """The works, in the order of their ids. Raises InputError if there is none."""
    graph = _Graph(triples)
    works = sorted(graph.works(), key=lambda work: work.id)
    concepts = {node for node, roles in graph.roles.items() if roles & {"concept", "labelled"}}
    used = (x.text for work in works for x in work.fields["subjects"])
    if len(concepts) > _CONCEPTS_TO_A_WORK * len(works) and concepts.isdisjoint(used):
        raise InputError(
            f"it is a thesaurus of {counted(len(concepts), 'concept')}, and not documents. "
            "Give it to `eurovoc-kg load`, or to `eurovoc-kg link`"
        )
    if graph.is_service and not works:
        raise InputError("it is a SPARQL endpoint. Say so with --input-format sparql")
    if graph.is_empty:
        raise InputError("it holds no triples")
    if not works:
        raise InputError(
            "its RDF describes no document with a title or text in Dublin Core, DCAT, ELI, "
            "schema.org or CDM. Give --select 'SELECT ?id ?title ?text WHERE { ... }'"
        )
    return works


class _Graph:
    """The statements that matter, by node and field. A blank node's name starts with _:."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.roles: defaultdict[str, set[str]] = defaultdict(set)
        self.is_service, self.is_empty = False, True
        self._facts: defaultdict[str, list[tuple[str, Statement]]] = defaultdict(list)
        self._details: set[str] = set()
        self._nested: set[str] = set()
        self._work_of: dict[str, str] = {}
        self._in_cellar: dict[str, str] = {}
        """Cellar has several IRIs for one thing, and spreads its statements over them."""
        self._numbers: dict[str, str] = {}
        for triple in triples:
            self.is_empty = False
            self._take(_name(triple.subject), triple.predicate.value, triple.object)

    def _take(self, node: str, property: str, value: Any) -> None:
        is_literal, text = isinstance(value, Literal), _name(value)
        if property == _TYPE:
            self.roles[node].add(role_of(text))
            self.is_service |= text == _SERVICE
            return
        if property == _SAME_AS and node.startswith(_CELLAR):
            self._in_cellar[text] = node
            if number := celex_number(re.sub(r"\.[A-Z]{3}$", "", text)):
                self._numbers[node] = min(number, self._numbers.get(node, number))
        if not is_literal and is_detail(property):
            self._details.add(text)
        elif isinstance(value, BlankNode):
            self._nested.add(text)
        if not (found := field_of(property)):
            return
        name, rank = found
        if name in ("work", "expression"):
            expression, work = (node, text) if name == "work" else (text, node)
            self._work_of[expression] = min(work, self._work_of.get(expression, work))
        elif is_literal and value.datatype.value not in CLASSIFICATIONS:
            self._facts[node].append((name, Statement(rank, value.language or "", text)))
            if property == _PREFERRED_LABEL:
                self.roles[node].add("labelled")
        elif not is_literal and name in ("subjects", "language", "identifier"):
            self._facts[node].append((name, Statement(rank, "", text)))

    def works(self) -> Iterator[DescribedWork]:
        members: defaultdict[str, list[str]] = defaultdict(list)
        for node in filter(self._may_be_work, self._facts):
            members[self._root(node)].append(node)
        for root, nodes in members.items():
            work = self._identified(root, nodes)
            for node in nodes:
                languages = self._values(node, "language") or self._values(root, "language")
                facts = [(name, x) for name, y in self._facts[node] for x in self._named(name, y)]
                work.add(facts, languages)
            # Subjects alone describe a document that came in another file.
            if any(work.fields[x] for x in (*CONTENT, "subjects")):
                yield work

    def _may_be_work(self, node: str) -> bool:
        roles = self.roles.get(node, set())
        if roles & {"concept", "ours"} or ("other" in roles and "work" not in roles):
            return False
        is_concept = "labelled" in roles and not self._values(node, "title")
        # Such as the name of a publisher's parent body.
        is_name = node in self._nested and {x for x, _ in self._facts[node]} == {"title"}
        is_minor = node in self._details or (is_name and node not in self._work_of)
        return "work" in roles or not (is_concept or is_minor)

    def _root(self, node: str) -> str:
        """The work of an expression or translation. Of those that name each other, the first."""
        path = [node]
        while (above := self._work_of.get(path[-1])) and above not in path:
            path.append(above)
        root = min(path[path.index(above) :]) if above else path[-1]
        return self._in_cellar.get(root, root)

    def _identified(self, root: str, nodes: list[str]) -> DescribedWork:
        identifiers = [x for node in (root, *nodes) for x in self._values(node, "identifier")]
        names = [x for x in (root, *identifiers) if not x.startswith("_:")]
        id, iri = identity(next(iter(names), ""))
        if "stored" in self.roles.get(nodes[0], ()) and identifiers:  # In an export of ours.
            return DescribedWork(identifiers[-1], "" if root in nodes else iri)
        stated = (x for node in (root, *nodes) for x in self._values(node, "celex"))
        aliases = (self._numbers.get(self._in_cellar.get(x, x), "") for x in (root, *nodes))
        numbers = [x for x in (*stated, *aliases) if CELEX.fullmatch(x)]
        return DescribedWork(numbers[0] if numbers else id, iri)

    def _named(self, field: str, value: Statement) -> list[Statement]:
        """The value or, for a subject that is a blank node, its address or its labels."""
        if field != "subjects" or not value.text.startswith("_:"):
            return [value]
        facts = self._facts.get(value.text, ())
        addresses = [x for name, x in facts if name == "identifier" and is_address(x.text)]
        return addresses or [x for name, x in facts if name in ("label", "title")]

    def _values(self, node: str, name: str) -> list[str]:
        return [x.text for field, x in sorted(self._facts.get(node, ())) if field == name]


def _name(term: Any) -> str:
    return term.value if isinstance(term, NamedNode | Literal) else str(term)
