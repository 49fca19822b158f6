"""Write the reference pages from the code: `python docs/generate.py`."""

import ast
import inspect
import re
import textwrap
from dataclasses import is_dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import get_args, get_type_hints

import typer
from rdflib import OWL, RDF, RDFS, URIRef

import eurovoc_kg
from eurovoc_kg.cli import app
from eurovoc_kg.graph.namespaces import PREFIXES, abbreviated
from eurovoc_kg.graph.queries import questions
from eurovoc_kg.steps.checks import checks, severity_of
from eurovoc_kg.validation.shapes import ontology_graph

NEED_THE_NETWORK = {"build", "fetch-encoder", "load", "harvest", "monitor", "setup"}
"""The commands whose examples the tests cannot run."""
INTERNAL = {
    *("Corpus.of", "Corpus.documents", "Corpus.nothing_read", "Feed.sighting", "Indexer.__init__"),
    "Corpus.download_sizes",
    *("Mapping.from_record", "Passage.of", "ReviewScores.of"),
    *("Review.apply", "Review.changed_at", "Review.next_moment"),
}
"""Methods of public classes that only the package itself calls."""


def table(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    cells = ([" ".join(x.split()).replace("|", "\\|") for x in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def command_reference():
    yield "# Commands"
    yield "`eurovoc-kg COMMAND --help` says the same. The examples use the workspace of `demo`."
    commands = typer.main.get_command(app).commands.values()
    groups = {name: list(own) for name, own in groupby(commands, lambda x: x.rich_help_panel)}
    links = {name: [f"[`{x.name}`](#{x.name})" for x in own] for name, own in groups.items()}
    yield table(["To", "Use"], [[name, ", ".join(own)] for name, own in links.items()])
    for heading, own in groups.items():
        yield f"## {heading}"
        for command in own:
            description, example = inspect.cleandoc(command.help).split("Example: ")
            mark = "# Needs the network.\n" if command.name in NEED_THE_NETWORK else ""
            context = command.context_class(command)
            records = [parameter.get_help_record(context) for parameter in command.params]
            yield f"### {command.name}"
            yield description.strip()
            yield f"```sh\n{mark}{example}\n```"
            rows = [[f"`{re.sub(r' <(list.)?(str|path).?>', '', x)}`", y] for x, y in records]
            yield table(["Argument or option", "Meaning"], rows)


def api_reference():
    yield "# Python API"
    yield "Import these names from `eurovoc_kg`. [Python](python.md) shows how to use them."
    public = [getattr(eurovoc_kg, name) for name in eurovoc_kg.__all__]
    for thing in sorted(public, key=lambda x: x.__name__ != "KnowledgeGraph"):
        yield from described(thing, "##")
    yield "## Results"
    yield "The calls above return these. You need not import them."
    results = list(public)
    for thing in results:  # The list grows, so results inside results are found too.
        for hint in hints(thing):
            results += [x for x in dict.fromkeys(records_in(hint)) if x not in results]
    for thing in sorted(results[len(public) :], key=lambda x: x.__name__):
        yield from described(thing, "###")


def hints(thing):
    """The types of a class's fields, and the types that its methods return."""
    if not inspect.isclass(thing):
        return []
    # Some modules import a type only for the type checker, so repeat all their imports.
    module = inspect.getmodule(thing)
    scope = dict(vars(module))
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("eurovoc_kg"):
            exec(ast.unparse(node), scope)
    fields = [x for name, x in get_type_hints(thing, scope).items() if name[0] != "_"]
    if thing.__name__ not in eurovoc_kg.__all__:
        return fields
    methods = [x for name, x in vars(thing).items() if inspect.isfunction(x) and name[0] != "_"]
    return fields + [get_type_hints(x, scope)["return"] for x in methods]


def records_in(hint):
    if inspect.isclass(hint) and (is_dataclass(hint) or hasattr(hint, "_fields")):
        yield hint
    for argument in get_args(hint):
        yield from records_in(argument)


def described(thing, level):
    """A class or function as its source has it."""
    node = ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]
    yield f"{level} {node.name}"
    if isinstance(node, ast.FunctionDef):
        yield signature(node)
    yield from docstring(node)
    fields = [
        [field(x), after.value.value if isinstance(after, ast.Expr) else ""]
        for x, after in pairwise([*node.body, None])
        if isinstance(x, ast.AnnAssign) and x.target.id[0] != "_"
    ]
    if fields:
        yield table(["Field", "Meaning"], fields)
    for method in (x for x in node.body if isinstance(x, ast.FunctionDef)):
        name = f"{node.name}.{method.name}"
        if name not in INTERNAL and not re.match("_(?!_init__)", method.name):
            yield f"{level}# `{name}`"
            yield signature(method)
            yield from docstring(method)


def field(assignment):
    return f"`{ast.unparse(assignment).partition(' = field(')[0]}`"


def signature(function):
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(function.args)).replace("=", " = ")
    is_property = any("property" in ast.unparse(x) for x in function.decorator_list)
    returns = ast.unparse(function.returns)
    call = f": {returns}" if is_property else f"({arguments}) -> {returns}"
    return f"`{function.name}{call}`"


def docstring(node):
    text, prompt, example = (ast.get_docstring(node) or "").partition(">>> ")
    if text.strip():
        yield text.strip()
    if example:
        yield f"```pycon\n{prompt}{example}\n```"


def query_reference():
    yield "# Named queries"
    yield "Run one with `query NAME`. [SPARQL](sparql.md) explains the parameters."
    rows = [
        [f"`{name}`", x.description, ", ".join(map(parameter, x.parameters.items()))]
        for name, x in questions().items()
    ]
    yield table(["Query", "Answers", "Parameters, with their defaults"], rows)
    yield "## Checks"
    yield "[`check`](checks.md) runs all of these."
    rows = [[f"`{name}`", severity_of(x), x.description] for name, x in sorted(checks().items())]
    order = ["error", "warning", "note"]
    yield table(["Check", "Severity", "Finds"], sorted(rows, key=lambda row: order.index(row[1])))


def parameter(item):
    name, default = item
    return f"`{name}={default}`" if default else f"`{name}` (required)"


def ontology_reference():
    yield "# Ontology"
    yield (
        f"`ekg:` is `{PREFIXES['ekg']}`. The address is not registered yet, so it does not "
        "resolve.\nThe source is in `ontologies/`. Every workspace and export holds it as the "
        "layer `ontology`."
    )
    graph = ontology_graph()
    properties = (OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty)
    uses = {"Of": RDFS.domain, "Value": RDFS.range, "Implies": RDFS.subPropertyOf}
    for title, kinds, columns in (
        ("Classes", [OWL.Class], {"A kind of": RDFS.subClassOf, "Never also": OWL.disjointWith}),
        ("Properties", properties, uses),
        ("Metrics", [URIRef(PREFIXES["dqv"] + "Metric")], {"Name": RDFS.label}),
    ):
        rows = [
            [names([term]), str(graph.value(term, RDFS.comment))]
            + [names(graph.objects(term, x)) for x in columns.values()]
            for term in sorted({x for kind in kinds for x in graph.subjects(RDF.type, kind)})
        ]
        yield f"## {title}"
        yield table(["Term", "Meaning", *columns], rows)


def names(terms):
    return ", ".join(sorted(f"`{abbreviated(str(term))}`" for term in terms))


PAGES = {
    "api.md": api_reference,
    "commands.md": command_reference,
    "ontology.md": ontology_reference,
    "queries.md": query_reference,
}


def page(name):
    title, *rest = PAGES[name]()
    notice = "`python docs/generate.py` writes this page from the code. Do not edit it."
    return "\n\n".join([title, notice, *rest]) + "\n"


if __name__ == "__main__":
    for name in PAGES:
        Path(__file__).with_name(name).write_text(page(name), "utf-8")
