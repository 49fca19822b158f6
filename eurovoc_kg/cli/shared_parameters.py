"""Lets commands share a set of options, as FastAPI's `Depends` does for routes."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, NamedTuple

from eurovoc_kg.base.imports import defer_numpy_tools


class MadeBy(NamedTuple):
    """Marks a parameter as `Annotated[..., MadeBy(function)]`: its value is `function`'s result."""

    function: Callable[..., Any]


def expanded(command: Callable[..., Any]) -> Callable[..., Any]:
    """`command` for Typer: each `MadeBy` parameter is replaced by its function's parameters."""
    parameters: list[Parameter] = []
    makers = {}
    for name, parameter in signature(command).parameters.items():
        marker = getattr(parameter.annotation, "__metadata__", [None])[0]
        if isinstance(marker, MadeBy):
            makers[name] = expanded(marker.function)
            parameters += signature(makers[name]).parameters.values()
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))

    @wraps(command)
    def run(**arguments: Any) -> Any:
        defer_numpy_tools()
        for name, make in makers.items():
            arguments[name] = make(**{x: arguments.pop(x) for x in signature(make).parameters})
        return command(**arguments)

    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run
