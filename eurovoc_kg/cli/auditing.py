"""Commands that check and audit the thesaurus, and decide on the audit's proposals."""

from collections import Counter
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows, rounded
from eurovoc_kg.cli.terminal import note, note_outcome

commands = Typer()

_Codes = Annotated[list[str], Argument(metavar="CODE...", help="From `query proposal-queue`.")]
_Note = Annotated[
    str | None, Option("--note", metavar="TEXT", help="Replaces your note on the proposal.")
]
_Definition = Annotated[str | None, Option(metavar="TEXT", help="Of a new concept.")]
_Variants = Annotated[
    o.Many, Option("--variant", metavar="TEXT", help="A new concept's synonym; may be repeated.")
]
_Equivalents = Annotated[
    o.Many,
    Option("--equivalent", metavar="CODE=TEXT", help="Its label in a language; may be repeated."),
]
_KINDS = (
    "new-concept LABEL [PARENT], synonym LABEL DESCRIPTOR, merge OLD KEPT, "
    "split DESCRIPTOR LABEL LABEL, move DESCRIPTOR PARENT, related ONE OTHER, "
    "or deprecate DESCRIPTOR [SUCCESSOR]."
)


@commands.command()
def check(
    graph: o.Graph,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 on any error.")] = False,
    thesaurus_only: Annotated[
        bool, Option("--thesaurus-only", help="Skip the rest of the graph.")
    ] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Test the thesaurus against SKOS and good practice.

    It also tests the rest of the graph against its ontology.

    Example: eurovoc-kg check --thesaurus-only -w demo-kg
    """
    from eurovoc_kg.api.checking import Finding

    checked = graph.check()
    damage = [] if thesaurus_only else graph.validate()
    findings = [*damage, *checked.findings]
    print_rows([field.name for field in fields(Finding)], map(asdict, findings), layout)
    counts = Counter(finding.severity for finding in findings)
    note(f"Found {', '.join(counted(counts[s], s) for s in ('error', 'warning', 'note'))}.")
    if damage or (strict and checked.errors):
        raise Exit(1)


@commands.command()
def audit(
    graph: o.Graph, settings: o.AuditSettings, seed: o.Seed = None, scheduler: o.Scheduler = None
) -> None:
    """Compare the thesaurus with the texts, and propose changes.

    It stores topics, metrics and proposals. Read them with `report` or `query proposal-queue`.

    Example: eurovoc-kg audit --level microthesaurus -w demo-kg
    """
    note_outcome(graph.audit(seed=seed, **settings))


@commands.command()
def report(
    graph: o.Graph,
    file: Annotated[Path, Argument(help="An .html file.")] = Path("report.html"),
    label_language: o.LabelLanguage = None,
) -> None:
    """Write the results of the audit as one HTML file.

    Example: eurovoc-kg report audit.html -w demo-kg
    """
    graph.report(file, label_language=label_language)
    note(f"Wrote {file}.")


@commands.command()
def propose(
    graph: o.Graph,
    kind: Annotated[str, Argument(help=_KINDS)],
    names: Annotated[
        list[str], Argument(metavar="NAME...", help="New labels; descriptors by label, id or IRI.")
    ],
    definition: _Definition = None,
    variants: _Variants = None,
    equivalents: _Equivalents = None,
    remark: _Note = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="Of the labels that you give. [default: en]")
    ] = None,
    who: o.Who = None,
) -> None:
    """Propose a change of your own, and print its code.

    Example: eurovoc-kg propose new-concept "sea cage" aquaculture -w demo-kg
    """
    wording = _wording(definition, variants, equivalents)
    print(graph.propose(kind, *names, **wording, note=remark, language=language, who=who))


@commands.command()
def edit(
    graph: o.Graph,
    code: Annotated[str, Argument(help="From `query proposal-queue`.")],
    labels: Annotated[
        o.Many, Option("--label", metavar="TEXT", help="The term; twice for a split's parts.")
    ] = None,
    parent: Annotated[
        str | None, Option(metavar="DESCRIPTOR", help="Of a move, or of a term as a new concept.")
    ] = None,
    synonym_of: Annotated[
        str | None, Option(metavar="DESCRIPTOR", help="Make the term a synonym of this.")
    ] = None,
    reverse: Annotated[
        bool, Option("--reverse", help="Turn a merge or move round, or swap a split's parts.")
    ] = False,
    definition: _Definition = None,
    variants: _Variants = None,
    equivalents: _Equivalents = None,
    remark: _Note = None,
    discard: Annotated[
        bool, Option("--discard", help="Drop all edits, or a proposal that an editor made.")
    ] = False,
    who: o.Who = None,
) -> None:
    """Change a proposal's label, parent, direction or note.

    Example: eurovoc-kg edit 74f5674d58 --label "fish cage" --note "The usual term." -w demo-kg
    """
    words = graph.edit(
        code,
        labels=labels or None,
        parent=parent,
        synonym_of=synonym_of,
        reverse=reverse,
        **_wording(definition, variants, equivalents),
        note=remark,
        discard=discard,
        who=who,
    )
    note(
        f"Discarded what editors made of {code}." if discard else f"{code} now proposes to {words}."
    )


@commands.command()
def accept(graph: o.Graph, codes: _Codes, remark: _Note = None, who: o.Who = None) -> None:
    """Accept proposals.

    Example: eurovoc-kg accept 74f5674d58 -w demo-kg
    """
    changes = graph.accept(*codes, note=remark, who=who)
    _note_changes("Accepted", "proposal", changes)
    note("`change-set FOLDER` writes the changes, and `export FILE --revised` the whole thesaurus.")


@commands.command()
def reject(graph: o.Graph, codes: _Codes, remark: _Note = None, who: o.Who = None) -> None:
    """Reject proposals.

    Example: eurovoc-kg reject bda8178cbf -w demo-kg
    """
    _note_changes("Rejected", "proposal", graph.reject(*codes, note=remark, who=who))


@commands.command()
def withdraw(
    graph: o.Graph,
    codes: Annotated[list[str], Argument(metavar="CODE...", help="From `query decisions`.")],
    who: o.Who = None,
) -> None:
    """Undo an `accept` or a `reject`.

    Example: eurovoc-kg withdraw bda8178cbf -w demo-kg
    """
    _note_changes("Withdrew", "decision", graph.withdraw(*codes, who=who))


@commands.command("change-set")
def change_set(
    graph: o.Graph,
    target: Annotated[Path, Argument(metavar="FOLDER|FILE.zip", help="Where the files go.")],
    graph_name: Annotated[
        str | None,
        Option("--graph", metavar="IRI", help="The named graph to update. [default: none]"),
    ] = None,
    label_language: o.LabelLanguage = None,
) -> None:
    """Write accepted changes as triples, SPARQL and a sheet.

    Example: eurovoc-kg change-set changes -w demo-kg
    """
    changes = graph.change_set(target, graph=graph_name, label_language=label_language)
    note(f"Wrote {counted(changes, 'change')} to {target}. Read changes.html first.")


@commands.command()
def experiment(
    graph: o.Graph, layout: o.Output = o.Format.TABLE, scheduler: o.Scheduler = None
) -> None:
    """Compare how well topics and categories can be learnt.

    Example: eurovoc-kg experiment -w demo-kg
    """
    rows = [rounded(outcome._asdict()) for outcome in graph.experiment()]
    print_rows(list(rows[0]), rows, layout)


def _wording(definition: str | None, variants: o.Many, equivalents: o.Many) -> dict[str, Any]:
    from eurovoc_kg.edits.amending import equivalents_in

    by_language = equivalents_in(equivalents) if equivalents else None
    return {"definition": definition, "variants": variants or None, "equivalents": by_language}


def _note_changes(verb: str, noun: str, changes: list[str]) -> None:
    note(f"{verb} {counted(len(changes), noun)}: {first_few(changes)}.")
