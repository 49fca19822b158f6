"""Sending a graph to a server by the SPARQL Graph Store Protocol."""

import os
from pathlib import Path

import httpx

from eurovoc_kg.errors import EurovocKgError, InputError
from eurovoc_kg.sources.web import AGENT, without_credentials


def graph_address(address: str, graph: str | None, otherwise: str) -> httpx.URL:
    """The address may name its graph itself. `graph` is an IRI or "default"."""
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


def put_graph(url: httpx.URL, turtle: Path, timeout: float) -> None:
    """One request, which a server applies whole or not at all. It replaces the graph."""
    user, _, password = os.environ.get("EUROVOC_KG_STORE_LOGIN", "").partition(":")
    headers = {"Content-Type": "text/turtle", "User-Agent": AGENT}
    shown = without_credentials(str(url.copy_with(query=None)))
    try:
        with turtle.open("rb") as content:
            login = (user, password) if user else None
            reply = httpx.put(url, content=content, headers=headers, auth=login, timeout=timeout)
    except httpx.ReadTimeout as error:
        raise EurovocKgError(
            f"{shown} did not confirm the graph within {timeout:g} s, and may still be loading it. "
            "Raise --timeout to wait."
        ) from error
    except httpx.HTTPError as error:
        reason = str(error).rstrip(".") or type(error).__name__
        raise EurovocKgError(f"Cannot send the graph to {shown}: {reason}.") from error
    if reply.status_code not in (200, 201, 204):
        needs_login = reply.status_code in (401, 403)
        remedy = " Set EUROVOC_KG_STORE_LOGIN to USER:PASSWORD." if needs_login else ""
        said = " ".join(reply.text.split())[:200]
        raise EurovocKgError(
            f"{shown} refused the graph: {reply.status_code} {reply.reason_phrase}"
            f"{f' ({said})' if said else ''}.{remedy}"
        )
