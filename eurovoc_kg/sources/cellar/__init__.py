"""Cellar, the Publications Office's repository behind EUR-Lex."""

import os

from eurovoc_kg.net.errors import Refused

IRI_BASE = "http://publications.europa.eu"
SECONDS_BETWEEN = 0.25
TITLES = "cellar-titles"
"""The name of the corpus of titles that follows EURLEX57K."""


def service() -> str:
    return (os.environ.get("EUROVOC_KG_CELLAR") or "https://publications.europa.eu").rstrip("/")


def at_service(address: str, public_only: bool = False) -> str:
    """The address on the configured Cellar service. Any other host is refused."""
    for base in (IRI_BASE, IRI_BASE.replace("http", "https"), service()):
        if address.startswith(f"{base}/"):
            return service() + address.removeprefix(base)
    raise Refused(f"Cellar led to {address[:100]}, which is not Cellar")
