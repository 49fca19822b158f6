"""IRIs that people type."""

from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import InputError


def checked_iri(written: str) -> NamedNode:
    try:
        return NamedNode(written.strip().removeprefix("<").removesuffix(">"))
    except ValueError as error:
        raise InputError(f"{written!r} is not an IRI such as https://example.org/a.") from error
