"""Querying a SPARQL endpoint. An incomplete result raises an error."""

import io
import json
import re
from collections.abc import Callable, Iterator
from email import message_from_string
from typing import Any
from urllib.parse import urlencode
from urllib.response import addinfourl

from pyoxigraph import BlankNode, Literal, NamedNode
from SPARQLWrapper import JSON, QueryResult
from SPARQLWrapper.SmartWrapper import Value

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.net.addresses import checked_url, without_credentials
from eurovoc_kg.net.client import Client
from eurovoc_kg.net.errors import NoAnswer, Refused, TimedOut, Unavailable
from eurovoc_kg.net.retry import with_retries

Row = dict[str, NamedNode | Literal | BlankNode]

_RESULTS = "application/sparql-results+json"
_HEADERS = {
    "Accept": f"{_RESULTS}, application/json;q=0.9",
    "Content-Type": "application/x-www-form-urlencoded",
}


class Endpoint:
    def __init__(self, address: str, timeout: int, client: Client | None = None) -> None:
        self.address = without_credentials(address)
        try:
            self._url = str(checked_url(address))
        except Refused as error:
            raise InputError(f"{self.address!r} is not an http or https address.") from error
        self._timeout = timeout
        self._client = client or Client()

    def select(self, query: str) -> list[Row]:
        """The rows of a SELECT query, with retries if the server is busy."""
        try:
            return with_retries(lambda: self.select_once(query))
        except (Unavailable, Refused) as error:
            remedy = "; raise --timeout to wait" if isinstance(error, TimedOut) else ""
            raise self.failure(f"{error}{remedy}") from error

    def failure(self, reason: str) -> EurovocKgError:
        shown = self.address.partition("?")[0]
        return EurovocKgError(f"Cannot use the endpoint {shown}: {reason}. Nothing was changed.")

    def select_once(self, query: str) -> list[Row]:
        """The rows of a SELECT query, without retries. Raises Unavailable or Refused."""
        form = urlencode({"query": query}).encode()
        reply = self._client.send("POST", self._url, _HEADERS, form, self._timeout)
        if reply.status >= 300:
            moved = reply.headers.get("Location")
            remedy = f"; name {moved} if you trust it" if moved else ""
            raise reply.failure(f"it answered {reply.status_line}{remedy}")
        # Virtuoso sets this header when it timed out and sent only a part.
        if reply.headers.get("X-SQL-State"):
            raise Unavailable("it sent an incomplete result")
        return rows_in(reply.content)


def paged_values(
    page_after: Callable[[Literal], list[Row]], variable: str, on_wrong_page: Exception
) -> Iterator[str]:
    """All values of a variable in order. `page_after` gives the rows that follow a given value.

    OFFSET cannot be used, since Virtuoso refuses to sort past 10,000 rows.
    """
    after = ""
    # Only an empty page is the last: a server may send fewer rows than were asked for.
    while rows := page_after(Literal(after)):
        found = sorted({row[variable].value for row in rows if variable in row})
        if not found or found[0] <= after:
            raise on_wrong_page
        yield from found
        after = found[-1]


def rows_in(content: bytes) -> list[Row]:
    """The rows of a JSON result. Raises Unavailable if it is cut off or is something else."""
    headers = message_from_string(f"Content-Type: {_RESULTS}")
    response: Any = addinfourl(io.BytesIO(content), headers, "")
    try:
        result: Any = QueryResult((response, JSON)).convert()
        rows = result["results"]["bindings"]
        return [{name: _term(Value(name, term)) for name, term in row.items()} for row in rows]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        if isinstance(error, json.JSONDecodeError) and content.lstrip().startswith(b"{"):
            raise Unavailable("its reply was cut off") from error
        opening = " ".join(re.sub("<[^>]*>", " ", content[:2000].decode(errors="replace")).split())
        sent = f"no SPARQL result but {opening[:100]!r}" if content.strip() else "an empty reply"
        raise NoAnswer(f"it sent {sent}") from error


def _term(value: Value) -> NamedNode | Literal | BlankNode:
    """The value as an RDF term. A literal's datatype is dropped, since no caller needs it."""
    if value.type == Value.URI:
        return NamedNode(value.value)
    if value.type == Value.BNODE:
        return BlankNode()
    return Literal(value.value, language=value.lang or None)
