"""Cellar, the Publications Office's repository behind EUR-Lex."""

import os

IRI_BASE = "http://publications.europa.eu"
SECONDS_BETWEEN = 0.25


def service() -> str:
    return (os.environ.get("EUROVOC_KG_CELLAR") or "https://publications.europa.eu").rstrip("/")
