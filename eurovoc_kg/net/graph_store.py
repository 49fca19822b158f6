"""Sending a graph to a server by the SPARQL Graph Store Protocol."""

import os
from pathlib import Path
from urllib.parse import quote

import httpx

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.net.addresses import without_credentials
from eurovoc_kg.net.client import Client
from eurovoc_kg.net.errors import Refused, TimedOut, Unavailable
from eurovoc_kg.net.retry import with_retries


def graph_address(address: str, graph: str | None, otherwise: str) -> httpx.URL:
    """The URL of the graph: the one in `address`, or `graph` (IRI or "default"), or `otherwise`."""
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL as error:
        raise InputError(f"{without_credentials(address)!r} is not a valid address.") from error
    if "graph" in url.params or "default" in url.params:
        if graph:
            raise InputError("The address names a graph already. Leave out --graph.")
        return url
    if graph == "default":
        return url.copy_with(query=b"&".join(filter(None, (url.query, b"default"))))
    return url.copy_add_param("graph", graph or otherwise)


def put_graph(url: httpx.URL, turtle: Path, timeout: float, must_be_new: bool) -> None:
    """Replace the graph with one PUT request, which is atomic and so is safe to retry."""
    user, _, password = os.environ.get("EUROVOC_KG_STORE_LOGIN", "").partition(":")
    login = f"{quote(user, safe='')}:{quote(password, safe='')}"
    address = str(url.copy_with(userinfo=login.encode()) if user else url)
    shown, client = without_credentials(str(url.copy_with(query=None))), Client()

    def check_new() -> None:
        reply = client.send("HEAD", address, {}, b"", timeout)
        if reply.status == 200:
            raise InputError(
                f"{shown} already holds the graph {url.params['graph']}, perhaps from another "
                "workspace. Name it with --graph to replace it, or name another."
            )
        failure = reply.failure(reply.status_line)
        if reply.status != 501 and isinstance(failure, Unavailable):
            raise failure

    def put() -> None:
        with turtle.open("rb") as content:
            reply = client.send("PUT", address, {"Content-Type": "text/turtle"}, content, timeout)
        if reply.status not in (200, 201, 204):
            said = " ".join(reply.content[:2000].decode(errors="replace").split())[:200]
            needs_login = reply.status in (401, 403)
            raise reply.failure(
                f"it refused the graph: {reply.status_line}{f' ({said})' if said else ''}"
                f"{'. Set EUROVOC_KG_STORE_LOGIN to USER:PASSWORD' if needs_login else ''}"
            )

    try:
        if must_be_new:
            with_retries(check_new)
        with_retries(put)
    except TimedOut as error:
        raise EurovocKgError(
            f"{shown} did not confirm the graph within {timeout:g} s, and may still be loading it. "
            "Raise --timeout to wait."
        ) from error
    except (Unavailable, Refused) as error:
        raise EurovocKgError(f"Cannot send the graph to {shown}: {error}.") from error
