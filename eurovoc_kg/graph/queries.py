"""Named queries and their parameters.

A parameter is a line `VALUES ?name { default }`, so the files run unchanged on any engine.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Self

from pyoxigraph import Literal, NamedNode

from eurovoc_kg.base.bundled_files import QUERIES
from eurovoc_kg.base.decoding import read_text
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.graph.namespaces import PREFIXES, XSD

Argument = str | int | float | NamedNode | Literal

_STRING = "|".join(rf"{q * 3}[\s\S]*?{q * 3}|{q}(?:[^{q}\\\n]|\\.)*{q}" for q in "\"'")
_IRI = r"<[^<>\s\"{}]*>"
OPAQUE = re.compile(rf"{_STRING}|{_IRI}|#.*")
"""Strings, IRIs and comments, in which nothing is a keyword."""
_DECLARATION = re.compile(r"VALUES\s+[?$](\w+)\s*\{\s*([^{}]*?)\s*\}", re.IGNORECASE)
_PATTERN_START = re.compile(r"(?:\bCONSTRUCT\s*\{[^{}]*\})?[^{]*?\{", re.IGNORECASE)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|-?\.\d+")


@dataclass(frozen=True)
class Query:
    text: str
    name: str = ""

    @property
    def description(self) -> str:
        return self.text.partition("\n")[0].removeprefix("#").strip()

    @property
    def parameters(self) -> dict[str, str]:
        """Each parameter's default as it is written; empty where one must be given."""
        found = _DECLARATION.finditer(self._code)
        return {match[1]: self.text[match.start(2) : match.end(2)] for match in found}

    @property
    def prefixed_names(self) -> list[str]:
        return re.findall(r"(?<![\w?$:-])\w+:\w[\w-]*", self._code)

    @property
    def names_its_dataset(self) -> bool:
        return re.search(r"(?<![\w?$:-])FROM[\s_]", self._code, re.IGNORECASE) is not None

    @property
    def calls_services(self) -> bool:
        """Whether it probably uses SERVICE. Good for choosing a time limit, not as a guard."""
        without_variables = re.sub(r"[?$]\w+", " ", self._code)
        return re.search(r"(?<![:a-z])service", without_variables, re.IGNORECASE) is not None

    def bound(
        self,
        arguments: Mapping[str, Argument],
        find_concept: Callable[[str], NamedNode] | None = None,
    ) -> Self:
        """This query with its parameters set. A value can only ever become one RDF term."""
        defaults = self.parameters
        for name, default in defaults.items():
            if not default and name not in arguments:
                subject = f"The query {self.name}".strip()
                raise InputError(f"{subject} needs --param {name}=VALUE.")
        query = self
        for name, argument in arguments.items():
            variables = defaults if self.name else re.findall(r"[?$](\w+)", self._code)
            if name not in variables:
                raise not_one_of("parameter", name, set(variables))
            if name == "concept" and isinstance(argument, str | int):
                written = str(argument)
                argument = find_concept(written) if find_concept else NamedNode(_expanded(written))
            elif name == "id" and isinstance(argument, str | int):
                argument = Literal(str(argument))
            query = query._with(name, _term(name, argument, defaults.get(name, "")))
        return query

    @property
    def _code(self) -> str:
        """The text with strings, IRIs and comments masked, at the same length."""
        return OPAQUE.sub(lambda m: (" " if m[0][0] == "#" else "_") * len(m[0]), self.text)

    def _with(self, name: str, term: NamedNode | Literal) -> Self:
        spans = [match.span() for match in _DECLARATION.finditer(self._code) if match[1] == name]
        if not spans:
            form = re.search(r"\b(SELECT|CONSTRUCT|ASK|DESCRIBE)\b", self._code, re.IGNORECASE)
            opening = _PATTERN_START.match(self._code, form.start() if form else 0)
            if opening is None:  # DESCRIBE needs no pattern.
                return replace(self, text=f"{self.text}\nWHERE {{ VALUES ?{name} {{ {term} }} }}")
            spans = [(opening.end(), opening.end())]
        text = self.text
        for start, end in reversed(spans):
            # Lines keep their numbers, for the message about a syntax error.
            breaks = "\n" * text.count("\n", start, end)
            text = f"{text[:start]}VALUES ?{name} {{ {term} {breaks}}}{text[end:]}"
        return replace(self, text=text)


@cache
def named_queries() -> dict[str, Query]:
    """Every bundled query. Those in subfolders are the ones that the pipeline runs."""
    names = {file.relative_to(QUERIES).as_posix()[:-3]: file for file in QUERIES.rglob("*.rq")}
    return {name: Query(names[name].read_text("utf-8"), name) for name in sorted(names)}


def questions() -> dict[str, Query]:
    """The named queries that are offered to users."""
    return {name: query for name, query in named_queries().items() if "/" not in name}


def find_query(reference: str | Path) -> Query:
    """The query that a name, a file or a SPARQL text stands for."""
    text = str(reference)
    if text in named_queries():
        return named_queries()[text]
    if isinstance(reference, str) and re.search(r"[{<]|^\s*DESCRIBE\s", text, re.IGNORECASE):
        return Query(text)
    if not Path(text).is_file():
        raise not_one_of("query or file", text, questions())
    with Path(text).open("rb") as file:
        return Query(read_text(file))


def _expanded(name: str) -> str:
    prefix, colon, rest = name.partition(":")
    return PREFIXES[prefix] + rest if colon and prefix in PREFIXES else name.strip("<>")


def _term(name: str, argument: Argument, default: str) -> NamedNode | Literal:
    if isinstance(argument, NamedNode | Literal):
        return argument
    if default.startswith(('"', "'")):
        return Literal(str(argument))
    text = format(Decimal(str(argument)), "f") if isinstance(argument, float) else str(argument)
    if _NUMBER.fullmatch(text):
        return Literal(text, datatype=XSD.decimal) if "." in text else Literal(int(text))
    if _NUMBER.fullmatch(default):
        raise InputError(f"The parameter {name} takes a number such as {default}, not {text!r}.")
    if quoted := re.fullmatch(
        r'"(.*)"(?:@([a-zA-Z]{2,3}(?:-[a-zA-Z0-9]{2,8})*))?', text, re.DOTALL
    ):
        try:
            return Literal(quoted[1], language=quoted[2])
        except ValueError as error:
            raise InputError(f"The parameter {name} has a bad language tag: {error}.") from error
    if re.match(r"https?://|urn:", _expanded(text)):
        try:
            return NamedNode(_expanded(text))
        except ValueError as error:
            raise InputError(f"The parameter {name} is not a valid IRI: {error}.") from error
    return Literal(text)
