"""Keeping SERVICE from calling hosts that the operator has not allowed.

No pattern can tell the keyword from the same letters in a string, a name or a comment as the
store's parser does. So the parser is asked: a query that is still valid with those letters
misspelt wherever they stand did not use them as a keyword.
"""

import re
from collections.abc import Sequence

from pyoxigraph import Store

from eurovoc_kg.graph.namespaces import PREFIXES

_KEYWORD = re.compile(r"service(?:\s*silent)?", re.IGNORECASE | re.ASCII)
_CALL = re.compile(
    _KEYWORD.pattern + r"(?=\s*<https?://([\w.:\[\]-]+)(?:/[^<>\\\s]*)?>)", _KEYWORD.flags
)
_LAST_LETTER = re.compile(r"(?<=servic)e", _KEYWORD.flags)


def calls_other_hosts(query: str, allowed: Sequence[str]) -> bool:
    """Raises SyntaxError for a query that is invalid either way."""
    if not _KEYWORD.search(query):
        return False
    hosts = {host.lower() for host in allowed}
    # GRAPH stands wherever SERVICE can, and calls no one.
    rest = _CALL.sub(lambda call: "GRAPH" if call[1].lower() in hosts else call[0], query)
    try:
        _parse(_LAST_LETTER.sub(lambda letter: "z" if letter[0] == "e" else "Z", rest))
    except SyntaxError:
        _parse(_KEYWORD.sub("GRAPH", query))
        return True
    return False


def _parse(query: str) -> None:
    Store().query(query, prefixes=PREFIXES)
