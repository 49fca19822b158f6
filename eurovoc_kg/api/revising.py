"""The accepted changes as files: the revised thesaurus, or a change set."""

import csv
import io
import logging
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from pyoxigraph import RdfFormat, serialize

from eurovoc_kg.audit.changes import capitalised
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.base.atomic import check_content, check_ending, replacing, write_file
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import spreadsheet_text
from eurovoc_kg.edits import change_set, revising
from eurovoc_kg.edits.deciding import checked_plan
from eurovoc_kg.edits.decisions import standing
from eurovoc_kg.edits.proposal_list import listed_proposals
from eurovoc_kg.edits.revised_skos import revised_graph
from eurovoc_kg.edits.skos_graph import SkosGraph, Statement
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.export import ENDINGS, write_rdf
from eurovoc_kg.graph.namespaces import WRITTEN_PREFIXES
from eurovoc_kg.graph.terms import checked_iri
from eurovoc_kg.steps.pipeline import require_whole_journal

logger = logging.getLogger(__name__)

_RELABELLING = ("id", "old", "new")
_UPDATE = "update.ru"


class AcceptedChanges:
    """Raises an error if decisions conflict."""

    def __init__(self, contents: Contents, label_language: str | None = None) -> None:
        require_whole_journal(contents.state)
        language = contents.label_language(label_language, "en")
        self._contents, self._language = contents, language
        self._decisions = standing(contents.state.journal)
        self.revision = Revision(checked_plan(contents, self._decisions, (), language))
        self._remarks = list(revising.remarks(self.revision, self._decisions, language))
        for remark in self._remarks:
            logger.warning("%s", remark)

    def write_thesaurus(self, target: Path) -> Path:
        """Returns the path of the relabelling table, which is written beside `target`."""
        check_ending(target, *ENDINGS)
        stem = Path(target.stem).stem if target.suffix.lower() == ".gz" else target.stem
        mapping = target.with_name(f"{stem}-relabelling.csv")
        check_content(mapping, "a relabelling table", _is_relabelling)
        graph = self._graph()
        with replacing(mapping) as output:
            output.write(_table(_RELABELLING, self._relabelling).encode())
            write_rdf(change_set.triples_of(graph.statements(), self._contents.mint), target)
        return mapping

    def write_change_set(self, target: Path, graph_name: str | None) -> int:
        """Into a folder, or a .zip file. Returns the number of changes."""
        if target.suffix.lower() == ".zip":
            check_content(target, "a change set", _is_zipped_change_set)
            write_file(target, self.zipped(graph_name))
        else:
            self._write_folder(target, graph_name)
        return len(self.revision.applied)

    def _write_folder(self, target: Path, graph_name: str | None) -> None:
        if target.is_file() or not target.parent.is_dir():
            raise InputError(
                f"Cannot write {target}: name a .zip file, or a folder in one that exists."
            )
        files, update = self._files(graph_name), target / _UPDATE
        if not (update.is_file() and update.read_bytes().startswith(change_set.HEADING.encode())):
            for name in files:
                check_content(target / name, "part of a change set", lambda _: False)
        target.mkdir(exist_ok=True)
        for name, content in files.items():
            write_file(target / name, content)

    def zipped(self, graph_name: str | None = None) -> bytes:
        with ZipFile(output := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, content in self._files(graph_name).items():
                archive.writestr(name, content)
        return output.getvalue()

    def sheet(self, back: str = "") -> str:
        """The page for a committee. `back` is an address that it links to."""
        from eurovoc_kg.report.page import render_changes

        return render_changes(self._rows, self._remarks, back)

    def _graph(self) -> SkosGraph:
        if not self.revision.applied:
            raise InputError("No accepted proposal applies. Accept some with `eurovoc-kg accept`.")
        return revised_graph(self._contents, self.revision, self._decisions)

    def _files(self, graph_name: str | None) -> dict[str, bytes]:
        name = None if graph_name is None else checked_iri(graph_name)
        graph, mint = self._graph(), self._contents.mint

        def turtle(statements: Iterable[Statement]) -> bytes:
            triples = change_set.triples_of(sorted(statements), mint)
            return serialize(triples, format=RdfFormat.TURTLE, prefixes=WRITTEN_PREFIXES) or b""

        rows = self._rows
        return {
            _UPDATE: change_set.sparql_update(graph, mint, name).encode(),
            "added.ttl": turtle(graph.added),
            "removed.ttl": turtle(graph.removed),
            "changes.html": self.sheet().encode(),
            # Excel needs the byte order mark.
            "changes.csv": _table(rows[0], (x.values() for x in rows)).encode("utf-8-sig"),
            "relabelling.csv": _table(_RELABELLING, self._relabelling).encode(),
        }

    @cached_property
    def _relabelling(self) -> list[tuple[str, str, str]]:
        return revising.relabelling(self._contents, self.revision)

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        """A row of the sheet for each change, in order of kind."""
        contents, revision, language = self._contents, self.revision, self._language
        works = Counter(x for _, x in {(id, old or new) for id, old, new in self._relabelling})
        applied, rows = {change.code: change for change in revision.applied}, []
        for code, listed in listed_proposals(contents).items():
            if change := applied.get(code):
                decision, created = self._decisions[code], revision.created_by(change)
                further = [
                    (tag, f"{text} ({tag})") for tag, text in revision.further_labels(change)
                ]
                affected = [change.concept] if change.deprecates else created
                rows.append(
                    {
                        "code": code,
                        "kind": change.kind,
                        "change": capitalised(change.in_words(contents.thesaurus, language)),
                        "effect": change.effect(contents.lookup, language),
                        "definition": change.definition,
                        "variants": "; ".join(x for tag, x in further if tag == change.language),
                        "equivalents": "; ".join(x for tag, x in further if tag != change.language),
                        "works": sum(works[iri] for iri in affected),
                        "reason": listed.reason(contents.thesaurus, language),
                        "notes": "\n".join(f"{x.who}: {x.text}" for x in listed.notes),
                        "accepted by": decision.who,
                        "accepted on": decision.time[:10],
                        "concepts": " ".join([*created, *change.named]),
                    }
                )
        return rows


def _table(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    cells = ([spreadsheet_text(str(cell)) for cell in row] for row in rows)
    csv.writer(text := io.StringIO()).writerows([columns, *cells])
    return text.getvalue()


def _is_relabelling(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        return lines.readline(100).strip() == ",".join(_RELABELLING)


def _is_zipped_change_set(file: Path) -> bool:
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        return archive.namelist()[:1] == [_UPDATE]
