"""Says in plain words where and why a query is not valid SPARQL."""

import math
import re
from difflib import get_close_matches

from pyoxigraph import Store

from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.queries import OPAQUE, Query

KEYWORDS = """
    ASK CONSTRUCT DESCRIBE SELECT DISTINCT REDUCED FROM NAMED WHERE BASE PREFIX AS BIND VALUES UNDEF
    FILTER OPTIONAL UNION MINUS LATERAL GRAPH SERVICE SILENT NOT EXISTS IN GROUP ORDER BY ASC DESC
    HAVING LIMIT OFFSET SEPARATOR COUNT SUM MIN MAX AVG SAMPLE GROUP_CONCAT BOUND IF COALESCE
    SAMETERM ISIRI ISBLANK ISLITERAL ISNUMERIC STR LANG DATATYPE IRI BNODE STRDT STRLANG UUID
    STRUUID STRLEN SUBSTR UCASE LCASE STRSTARTS STRENDS CONTAINS STRBEFORE STRAFTER ENCODE_FOR_URI
    CONCAT LANGMATCHES REGEX REPLACE ABS ROUND CEIL FLOOR RAND NOW YEAR MONTH DAY HOURS MINUTES
    SECONDS TIMEZONE TZ MD5 SHA1 SHA256 SHA384 SHA512
""".split()  # noqa: SIM905
POSITION = re.compile(r"(?<=SPARQL at )line (\d+), column (\d+)")
"""Finds the place of the mistake in a message of `syntax_message`."""

_UPDATE = re.compile(r"^\s*(INSERT|DELETE|DROP|CLEAR|LOAD)\b", re.IGNORECASE | re.MULTILINE)
_TOKEN = re.compile(rf"{OPAQUE.pattern}|[{{}}()\[\],;]|(?:\\.|[^ \t\r\n{{}}()\[\],;#\"'])+|[\"']")
_PARSER_POSITION = re.compile(r"error at (\d+):(\d+)")
# The parser tries a keyword by reading that many characters, and then reports the place after
# them. With wider gaps than any keyword, that place lies before the next token.
_GAP = " " * 24
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
# The parser's words for a rule that was broken, the token to point at, and our words.
_RULES = {
    "variable that is unbound": (
        "SELECT",
        "Each variable after SELECT must be in GROUP BY, or inside an aggregate such as SAMPLE.",
    ),
    "SELECT * is not authorized": (
        "SELECT",
        "SELECT * cannot go with GROUP BY or an aggregate. Name the variables.",
    ),
    "SELECT overrides": ("AS", "The variable after AS is in use already. Choose a new name."),
    "BIND is overriding": ("BIND", "BIND needs a variable that its group has not used before."),
    "Duplicated variable name": ("SELECT", "SELECT names a variable twice."),
}
_ORDER = "After the last }, the order is GROUP BY, HAVING, ORDER BY, LIMIT."
_ADVICE_ON = {
    "==": "Write = to compare.",
    "@PREFIX": "Write PREFIX, without @ and without a full stop.",
    **dict.fromkeys(("GROUP", "HAVING", "ORDER", "LIMIT"), f"It cannot stand here. {_ORDER}"),
}
_ADVICE_AFTER = {
    **{word: f"{word} takes a whole number." for word in ("LIMIT", "OFFSET")},
    **{word: f"{word} needs BY after it." for word in ("GROUP", "ORDER")},
}

_Token = re.Match[str]


def syntax_message(query: Query) -> str:
    """The message for a query that does not parse."""
    text = query.text
    if _UPDATE.search(text):
        return "Queries only read. They cannot change the graph."
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith("#")]
    if not tokens:
        return "The query is empty."
    token, reason = _mistake(tokens)
    lines = text[: token.start()].split("\n")
    place = f"line {len(lines)}, column {len(lines[-1]) + 1}"
    return f"The query is not valid SPARQL at {place}. {reason}"


def _mistake(tokens: list[_Token]) -> tuple[_Token, str]:
    if quote := next((token for token in tokens if token[0] in ('"', "'")), None):
        return quote, "This quotation mark is not closed on its line."
    words = [token[0].replace("\n", " ").replace("\r", " ") for token in tokens]
    # The last line makes sure that nothing parses, and so that nothing is run.
    complaint = _complaint(_GAP.join([*words, "\n§"]))
    found = _PARSER_POSITION.match(complaint)
    column, at = int(found[2]) if found and found[1] == "1" else math.inf, 0
    while at < len(words) and column > len(words[at]) + len(_GAP):
        column -= len(words[at]) + len(_GAP)
        at += 1
    before = tokens[:at]
    # A broken rule shows only where the text ends. That text may parse, so it must call no host.
    is_harmless = not re.search(r"service|\\u", opening := " ".join(words[:at]), re.IGNORECASE)
    rules = _complaint(opening) if is_harmless and words[at:][:1] in ([], ["}"]) else ""
    for rule, (keyword, reason) in _RULES.items():
        if rule in complaint + rules:
            return next((x for x in before[::-1] if x[0].upper() == keyword), tokens[0]), reason
    unclosed = _unclosed(before)
    word = words[at] if at < len(words) else ""
    if unclosed and word in ("", *_CLOSERS.values()) and word != _CLOSERS[unclosed[0]]:
        return unclosed, f"This {unclosed[0]} is never closed."
    if not word:
        return tokens[-1], "The query ends too soon."
    if word in _CLOSERS.values() and not unclosed:
        return tokens[at], f"This {word} closes nothing."
    return tokens[at], _reason(word, words[at - 1] if at else "", complaint, unclosed)


def _reason(word: str, previous: str, complaint: str, unclosed: _Token | None) -> str:
    shown, prefix = f"“{word[:60]}”", re.search(r"([\w-]*):", word)
    if odd := re.search(r"[“”„‘’«»]", word):
        return f'Write straight quotation marks (") in place of {odd[0]}.'
    if re.search(r"[^\S ]|[\u200b-\u200f\ufeff]", word) and word[0] not in "\"'":
        return "There is a no-break space or an invisible character here. Type it anew."
    if re.match(r"https?://", word):
        return "An IRI needs angle brackets around it: <…>."
    if "Prefix not found" in complaint and prefix:
        hint = _guess(prefix[1], list(PREFIXES), ":") or " Add a PREFIX line."
        return f"The prefix {prefix[0]} is not declared.{hint}"
    if "IRI parsing failed" in complaint or re.match(r"<\w+:[^>]*$", word):
        return "This is not a whole IRI. It needs a scheme such as http:, no spaces, and a last >."
    if advice := _ADVICE_ON.get(word.upper()) or _ADVICE_AFTER.get(previous.upper()):
        return advice
    if word.upper() in KEYWORDS:
        is_selected = previous.upper().startswith(("?", "$", "SELECT", "DISTINCT"))
        if is_selected and not unclosed and word.upper() in KEYWORDS[KEYWORDS.index("COUNT") :]:
            return f"An expression needs brackets and a name: ({word}(…) AS ?name)."
        return f"{word.upper()} cannot stand here."
    if word.isidentifier():
        hint = _guess(word.upper(), KEYWORDS) or " A variable begins with ?, and a text is quoted."
        return f"{shown} is not a word of SPARQL.{hint}"
    if word in ("}", ")", "]", "."):
        return f"Something is missing before this {'full stop' if word == '.' else word}."
    if previous.upper() == "SELECT":
        return "SELECT needs variables after it, or *."
    is_in_pattern = unclosed and unclosed[0] == "{"
    if is_in_pattern and (word[0] in "?$<" or prefix) and previous not in ("{", ".", ";", ","):
        return f"A full stop or a semicolon seems to be missing before {shown}."
    return f"{shown} cannot stand here."


def _complaint(text: str) -> str:
    """What the parser says against the text; empty if it is valid."""
    try:
        Store().query(text, prefixes=PREFIXES)
    except (SyntaxError, RuntimeError) as error:
        return str(error)
    return ""


def _unclosed(tokens: list[_Token]) -> _Token | None:
    """The innermost bracket that is still open after these tokens."""
    opened: list[_Token] = []
    for token in tokens:
        if token[0] in _CLOSERS:
            opened.append(token)
        elif token[0] in _CLOSERS.values():
            del opened[-1:]
    return opened[-1] if opened else None


def _guess(word: str, known: list[str], ending: str = "") -> str:
    return "".join(f" Did you mean {x}{ending}?" for x in get_close_matches(word, known, 1, 0.7))
