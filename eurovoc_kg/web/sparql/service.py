"""Keeping SERVICE from calling hosts that the operator has not allowed.

The word may also stand in a string, a name or a comment, and only the store's parser can tell. So
the word is misspelt everywhere: if the query still parses, it did not use SERVICE as a keyword.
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
    """Whether SERVICE calls a host that is not allowed. An invalid query may raise SyntaxError."""
    if not _KEYWORD.search(query):
        return False
    hosts = {host.lower() for host in allowed}
    # GRAPH is valid wherever SERVICE is, and makes no request.
    rest = _CALL.sub(lambda call: "GRAPH" if call[1].lower() in hosts else call[0], query)
    try:
        _parse(_LAST_LETTER.sub(lambda letter: "z" if letter[0] == "e" else "Z", rest))
    except SyntaxError:
        _parse(_KEYWORD.sub("GRAPH", query))
        return True
    return False


def _parse(query: str) -> None:
    Store().query(query, prefixes=PREFIXES)
