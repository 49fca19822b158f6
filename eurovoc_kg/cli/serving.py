"""Commands that serve a workspace, and report on the reviews made there."""

from typing import Annotated

import typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note

commands = typer.Typer()


@commands.command()
def serve(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Who reaches it can read all.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="EUROVOC_KG_TOKEN", help="Visitors need it to write.")
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Take no verdicts, and write nothing.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that the server has.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A site whose scripts may use /sparql.")
    ] = None,
    allow_service: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="A host that SERVICE may call.")
    ] = None,
    query_timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For a query.")] = 30,
    query_memory: Annotated[int, typer.Option(metavar="MB", help="For a query.")] = 2000,
) -> None:
    """Start the workbench, the SPARQL endpoint and the APIs."""
    from eurovoc_kg.web.options import ServerOptions
    from eurovoc_kg.web.server import serve as run

    options = ServerOptions(
        workspace.expanduser(),
        host,
        port,
        token,
        read_only,
        allow_host or (),
        allow_origin or (),
        allow_service or (),
        query_timeout,
        query_memory,
    )

    def announce(address: str) -> None:
        if not options.is_private:
            writing = "Changes need the token." if options.takes_writes else "It is read-only."
            note(f"Anyone who can reach this server can read the whole workspace. {writing}")
        print(f"Serving at {address}", flush=True)

    run(options, announce)


@commands.command()
def reviews(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    agreement: Annotated[
        bool, typer.Option("--agreement", help="List how far reviewers agree instead.")
    ] = False,
    blind_only: Annotated[bool, typer.Option("--blind-only", help="Of blind reviews.")] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List the suggestions' precision and recall as reviewers judged them."""
    from eurovoc_kg.evaluation.reviews import Agreement, Precision

    scores = o.open_graph(workspace).review_scores(blind_only=blind_only)
    rows = (
        {name: round(x, 4) if isinstance(x, float) else x for name, x in row._asdict().items()}
        for row in (scores.agreement if agreement else scores.precision)
    )
    print_rows((Agreement if agreement else Precision)._fields, rows, layout)
    note(f"From {counted(scores.reviews, 'complete review')}.")
