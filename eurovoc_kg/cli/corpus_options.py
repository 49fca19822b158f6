"""SOURCE... and the options for reading it, the same on every command that takes documents."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Argument, Option

from eurovoc_kg.base.errors import InputError

Command = Callable[..., None]

_SOURCES_HELP = (
    "Files, folders, archives, addresses, CELEX numbers, - for standard input, "
    "or eurlex57k, jrc-acquis:LANGUAGE, multieurlex:LANGUAGE."
)
_SOURCES = Annotated[list[str] | None, Argument(metavar="SOURCE...", help=_SOURCES_HELP)]
# Named after the fields of Corpus.
_OPTIONS = {
    "language": Annotated[
        str | None,
        Option(metavar="CODE", help="Of texts that do not state theirs. [default: detect]"),
    ],
    "encoding": Annotated[
        str | None, Option(metavar="NAME", help="Of text files that are not Unicode: windows-1252.")
    ],
    "columns": Annotated[
        list[str] | None,
        Option(
            "--column",
            metavar="FIELD=NAME",
            help="Which column or key holds the id, text, title, language, date or subjects.",
        ),
    ],
    "date_order": Annotated[
        str | None, Option(metavar="dmy|mdy", help="For dates such as 01/02/2024.")
    ],
    "input_format": Annotated[
        str | None, Option(metavar="NAME", help="Where a file's name does not tell: csv, jex, ...")
    ],
}


def takes_corpus(required: bool = True) -> Callable[[Command], Command]:
    """Show a command's `corpus` parameter as SOURCE... and options, and pass it a `Corpus`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_corpus(corpus: list[str] | None, **arguments: Any) -> None:
            from eurovoc_kg.sources.corpus import Corpus

            options = {name: arguments.pop(name) for name in _OPTIONS}
            options["columns"] = dict(map(_field_and_column, options["columns"] or ()))
            command(corpus=Corpus(corpus or [], **options), **arguments)

        kind = Parameter.KEYWORD_ONLY
        own = {name: p.replace(kind=kind) for name, p in signature(command).parameters.items()}
        default = Parameter.empty if required else None
        own["corpus"] = Parameter("corpus", kind, default=default, annotation=_SOURCES)
        added = [Parameter(name, kind, default=None, annotation=a) for name, a in _OPTIONS.items()]
        parameters = [*own.values(), *added]
        with_corpus.__annotations__ = {p.name: p.annotation for p in parameters}
        with_corpus.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        return with_corpus

    return decorate


def _field_and_column(written: str) -> tuple[str, str]:
    field, _, column = written.partition("=")
    if not column.strip():
        raise InputError(f"Write --column FIELD=NAME, as in text=Abstract, not {written!r}.")
    return field.strip().lower(), column
