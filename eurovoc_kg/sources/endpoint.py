"""Any SPARQL endpoint. An answer is whole, or it is an error."""

import http.client
import json
import re
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import unquote, urlsplit

from pyoxigraph import BlankNode, Literal, NamedNode
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from eurovoc_kg.errors import EurovocKgError, InputError
from eurovoc_kg.sources.patience import Unavailable, patiently, retry_after
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.sources.web import AGENT, MAX_REPLY, Refused, without_credentials

Row = dict[str, NamedNode | Literal | BlankNode]


class NoResult(Refused):
    """The endpoint is down, slow, or sends something else. Only a known service is worth a wait."""


class _TimedOut(NoResult):
    pass


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would lose the query, and take the password to another host."""

    def redirect_request(self, *details: Any) -> None:
        return None


class _Client(SPARQLWrapper):
    def _query(self) -> tuple[Any, str]:
        opener = urllib.request.build_opener(_NoRedirects)
        return opener.open(self._createRequest(), timeout=self.timeout), JSON


class Endpoint:
    def __init__(self, address: str, timeout: int, agent: str = AGENT) -> None:
        self.address = without_credentials(address)
        if not is_address(address):
            raise InputError(f"{self.address!r} is not an http or https address.")
        self._timeout = timeout
        self._client = _Client(self.address, returnFormat=JSON, agent=agent)
        self._client.setMethod(POST)
        self._client.setOnlyConneg(True)
        self._client.setTimeout(timeout)
        if (parts := urlsplit(address)).username:
            self._client.setCredentials(unquote(parts.username), unquote(parts.password or ""))

    def select(self, query: str) -> list[Row]:
        """A busy server is asked again."""
        try:
            return patiently(lambda: self.select_once(query))
        except (Unavailable, Refused) as error:
            remedy = "; raise --timeout to wait" if isinstance(error, _TimedOut) else ""
            raise self.failure(f"{error}{remedy}") from error

    def failure(self, reason: str) -> EurovocKgError:
        shown = self.address.partition("?")[0]
        return EurovocKgError(f"Cannot use the endpoint {shown}: {reason}. Nothing was changed.")

    def select_once(self, query: str) -> list[Row]:
        """Raises Unavailable or Refused."""
        self._client.setQuery(query)
        deadline, content = time.monotonic() + self._timeout, bytearray()
        try:
            with self._client.query().response as response:
                # Virtuoso's way of saying that it ran out of time and sent what it had.
                if response.headers.get("X-SQL-State"):
                    raise Unavailable("it sent an incomplete result")
                while chunk := response.read1(1 << 16):
                    content += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(content) > MAX_REPLY:
                        raise Refused(f"its reply is larger than {MAX_REPLY // 10**6} MB")
        except (OSError, http.client.HTTPException) as error:
            raise self._explained(error) from error
        return rows_in(bytes(content))

    def _explained(self, error: Exception) -> EurovocKgError:
        if isinstance(error, urllib.error.HTTPError):
            answer = f"it answered {error.code} {error.reason}"
            if error.code in (408, 429) or error.code >= 500:
                return Unavailable(answer, retry_after(error.headers["Retry-After"]))
            moved = error.headers["Location"]
            return Refused(f"{answer}; name {moved} if you trust it" if moved else answer)
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            return _TimedOut(f"it did not answer within {self._timeout} s")
        if isinstance(error, urllib.error.URLError | http.client.InvalidURL):
            return NoResult(f"it cannot be reached ({cause})")
        return Unavailable("its reply was cut off")


def rows_in(content: bytes) -> list[Row]:
    try:
        bindings = json.loads(content)["results"]["bindings"]
        return [{name: _term(term) for name, term in row.items()} for row in bindings]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        if isinstance(error, json.JSONDecodeError) and content.lstrip().startswith(b"{"):
            raise Unavailable("its reply was cut off") from error
        opening = " ".join(re.sub("<[^>]*>", " ", content[:2000].decode(errors="replace")).split())
        sent = f"no SPARQL result but {opening[:100]!r}" if content.strip() else "an empty reply"
        raise NoResult(f"it sent {sent}") from error


def _term(term: dict[str, str]) -> NamedNode | Literal | BlankNode:
    """By hand, since Virtuoso writes `typed-literal`. Datatypes are of no use to our callers."""
    if term["type"] == "uri":
        return NamedNode(term["value"])
    if term["type"] == "bnode":
        return BlankNode()
    return Literal(term["value"], language=term.get("xml:lang") or None)
