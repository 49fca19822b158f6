"""Comparing two releases of a thesaurus."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pyoxigraph import Triple

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.atomic import check_content, check_ending, write_page
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.export import ENDINGS, write_rdf
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.importing.thesaurus import read_thesaurus, thesaurus_path
from eurovoc_kg.report.page import templates_of
from eurovoc_kg.sources.files import readable_files_in
from eurovoc_kg.sources.rdf import file_triples
from eurovoc_kg.steps.releases import affected_in, change_node, change_triples
from eurovoc_kg.text.languages import language_tag
from eurovoc_kg.thesaurus.releases import KINDS, AffectedDocument, ReleaseChange, changes_between
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_PAGE_ENDINGS = (".html", ".htm")


@dataclass(frozen=True)
class Differences:
    """The changes between two releases. Iterating gives the rows of `diff`."""

    changes: list[ReleaseChange]
    affected: list[AffectedDocument]
    """An entry for each stored document and each change that affects it."""
    old: Thesaurus
    new: Thesaurus
    names: tuple[str, str]
    """Of the two files."""
    label_language: str
    contents: Contents | None

    def __iter__(self) -> Iterator[dict[str, str]]:
        for kind, concept, other, language, text, former in self.changes:
            label = text or self.label(concept)
            row = {"change": kind, "concept": concept, "other": other or former}
            yield (row := row | {"language": language or self._language(text), "label": label})
            if kind == "moved":
                yield row | {"change": "moved-from", "other": former}

    def label(self, iri: str) -> str:
        """The concept's label in the new release, or else in the old one."""
        held = (x for x in (self.new, self.old) if iri in x.numbers)
        return next((x.label(x.numbers[iri], self.label_language) for x in held), "")

    def document_rows(self) -> Iterator[dict[str, str]]:
        """The rows of `diff --documents`."""
        titles = self._titles()
        for id, language, change in self.affected:
            about = {"concept": change.concept, "label": self.label(change.concept)}
            title = titles[id, language]
            yield {"id": id, "language": language, "change": change.kind, **about, "title": title}

    def write(self, file: str | Path) -> None:
        """Write one HTML page that opens offline, or RDF, by the file's ending."""
        target = checked_target(file)
        if target.suffix.lower() in _PAGE_ENDINGS:
            write_page(target, self._page)
            return
        mint = self.contents.mint if self.contents else Minter(DEFAULT_BASE_IRI)
        links = (
            Triple(change_node(mint, x.change), EKG.affects, mint.document(x[:2]))
            for x in self.affected
        )
        write_rdf(chain(change_triples(self.changes, self.old, mint), links), target)

    def _language(self, text: str) -> str:
        return "" if text else self.label_language

    def _titles(self) -> dict[tuple[str, str], str]:
        if not self.contents or not self.affected:
            return {}
        return dict(zip(self.contents.fingerprints, self.contents.titles, strict=True))

    def _page(self) -> str:
        def order(change: ReleaseChange) -> tuple[bool, str, str]:
            is_foreign = not self.label_language.startswith(change.language)
            return is_foreign, change.language, folded(self.label(change.concept))

        by_kind = grouped((x.kind, x) for x in self.changes)
        template = templates_of("eurovoc_kg.report").get_template("release.html")
        return template.render(
            found=self,
            headings=KINDS,
            sections={
                kind: grouped((x.language, x) for x in sorted(changes, key=order))
                for kind, changes in by_kind.items()
            },
            counts={kind: len(changes) for kind, changes in by_kind.items()},
            documents=grouped((x.change, x[:2]) for x in self.affected),
            affected=len({x[:2] for x in self.affected}),
            titles=self._titles(),
        )


def diff(session: Session, old: str | Path, new: str | Path, language: str | None) -> Differences:
    tag = language_tag(language) if language else ""
    contents = None if session.has_no_workspace else session.read()
    paths = thesaurus_path(old), thesaurus_path(new)
    before, after = (read_thesaurus(path, contents) for path in paths)
    shown = (before if before.has_language(tag) else after).label_language(tag) if tag else ""
    changes = changes_between(before, after, shown)
    affected = affected_in(contents, before, after, changes) if contents else []
    shown = shown or ("en" if after.has_language("en") else next(iter(after.languages), ""))
    names = paths[0].name, paths[1].name
    return Differences(changes, affected, before, after, names, shown, contents)


def checked_target(file: str | Path) -> Path:
    """The path to write to. An RDF file that holds anything but changes is never replaced."""
    check_ending(target := Path(file).expanduser(), *_PAGE_ENDINGS, *ENDINGS)
    if target.suffix.lower() not in _PAGE_ENDINGS:
        check_content(target, "a list of changes", _holds_only_changes)
    return target


def _holds_only_changes(path: Path) -> bool:
    subjects = (
        x.subject for file in readable_files_in(path) for x in file_triples(file, DEFAULT_BASE_IRI)
    )
    try:
        return all("/release-change/" in str(subject) for subject in subjects)
    except InputError:
        return False
