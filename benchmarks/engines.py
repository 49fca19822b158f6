"""Do the named queries answer the same from the export, in an Oxigraph server and in Jena?

Run: python -m benchmarks.engines WORKSPACE concept=IRI id=ID other=IRI
It needs a JDK and Debian's libapache-jena-java.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pyoxigraph import QueryResultsFormat, parse_query_results

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.queries import named_queries
from eurovoc_kg.graph.results import python_value
from tests.endpoints import oxigraph, results

_JAVA = Path("/usr/share/java")
_JARS = """commons-codec commons-compress commons-csv commons-io commons-lang3 dexx.collection gson
guava httpclient httpclient-cache httpcore jackson-annotations jackson-core jackson-databind
jakarta.json-api jcl-over-slf4j jena-arq jena-base jena-core jena-iri jsonld-java protobuf
slf4j-api slf4j-nop thrift titanium-json-ld"""
Answer = Counter[tuple[Any, ...]]


def has_jena() -> bool:
    return (_JAVA / "jena-arq.jar").exists() and shutil.which("javac") is not None


def _classpath(folder: str) -> str:
    """Debian's build moves its copy of Xerces to another package, and leaves the messages."""
    with zipfile.ZipFile(_JAVA / "jena-core.jar") as jar:
        jar.extractall(folder, [name for name in jar.namelist() if name.endswith(".properties")])
    jars = (str(_JAVA / f"{name}.jar") for name in _JARS.split())
    return os.pathsep.join([*jars, f"{folder}/org/apache/jena/ext"])


def answers(graph: KnowledgeGraph, arguments: Mapping[str, str]) -> dict[str, list[Answer]]:
    """For each question and each check, the rows from the workspace, Oxigraph and Jena."""
    prefixes = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in PREFIXES.items())
    texts = {
        name: query.bound(
            {x: arguments[x] for x, default in query.parameters.items() if not default}
        )
        for name, query in named_queries().items()
        if "/" not in name.removeprefix("checks/")
    }
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "graph.ttl")
        graph.export(export)
        files = {name: Path(folder, f"{name.replace('/', '-')}.rq") for name in texts}
        for name, file in files.items():
            file.write_text(prefixes + texts[name].text, "utf-8")
        program = Path(__file__).with_name("JenaQueries.java")
        jena = ["java", "-cp", _classpath(folder), program, export, *files.values()]
        subprocess.run(jena, check=True)
        with oxigraph(export) as server:
            return {
                name: [
                    _rows(graph.query(texts[name].text).terms),
                    _parsed(results(server, file.read_text("utf-8"))),
                    _parsed(file.with_suffix(".rq.json").read_bytes()),
                ]
                for name, file in files.items()
            }


def _parsed(content: bytes) -> Answer:
    return _rows(parse_query_results(content, QueryResultsFormat.JSON))


def _rows(rows: Iterable[Any]) -> Answer:
    """Engines divide decimals to different lengths."""
    values = (map(python_value, row) for row in rows)
    return Counter(tuple(round(x, 9) if isinstance(x, float) else x for x in row) for row in values)


def main(workspace: str, *assignments: str) -> None:
    arguments = dict(assignment.split("=", 1) for assignment in assignments)
    for name, (own, *others) in answers(KnowledgeGraph(workspace), arguments).items():
        verdicts = ("same" if other == own else "DIFFERENT" for other in others)
        print(f"{name:36} {own.total():7,} rows", *verdicts)


if __name__ == "__main__":
    main(*sys.argv[1:])
