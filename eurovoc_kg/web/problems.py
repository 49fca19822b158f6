"""Turns errors into HTTP statuses and messages."""

import errno
import logging
import re

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from eurovoc_kg.base.errors import BusyError, EurovocKgError, InputError
from eurovoc_kg.graph.locks import READ_ONLY

logger = logging.getLogger(__name__)

_OPTION = re.compile(r"(?<![^\s`])--(?=[a-z])")
_COMMAND = re.compile(r"eurovoc-kg [a-z]")
# A clause that offers an option as the second of two remedies.
_OTHER_REMEDY = re.compile(r", or (?:name its encoding|[a-z ]+ --[a-z]).*?(?=\.(?: |$)|$)")
_SENTENCE_END = re.compile(r"(?<=\.) ")


def status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, x['loc']))}: {x['msg']}." for x in error.errors()[:5])
        return 400, " ".join(faults)
    if isinstance(error, EurovocKgError):
        return {InputError: 400, BusyError: 409}.get(type(error), 503), str(error)
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS):
        return 503, READ_ONLY
    logger.error("A request failed with %s: %s", type(error).__name__, error)
    return 500, "The server failed. Its terminal says why."


def without_options(message: str) -> str:
    """The message for a web page: without the advice about commands and options."""
    sentences = _SENTENCE_END.split(_OTHER_REMEDY.sub("", message))
    cause, *advice = ("" if _COMMAND.search(x) else x for x in sentences)
    kept = [_OPTION.sub("", cause), *(x for x in advice if not _OPTION.search(x))]
    return " ".join(filter(None, kept))
