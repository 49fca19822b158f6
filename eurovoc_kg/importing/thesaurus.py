"""The `thesaurus` layer: SKOS files, triple for triple, or the thesaurus of a model."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path

from pyoxigraph import NamedNode

from eurovoc_kg import progress
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI, Recipe, digest_of
from eurovoc_kg.graph.namespaces import DQV, EKG, PREFIXES, RDF
from eurovoc_kg.graph.objects import Packed
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.statements import named_lines_in, stated_by, terms_of
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.importing.base_model import drop_unrelated_base, model_path, put_base, skos_lines
from eurovoc_kg.indexing.model_file import ModelFile, is_model_file
from eurovoc_kg.linking.mapping import Origin
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.files import existing
from eurovoc_kg.sources.rdf import read_n_triples
from eurovoc_kg.steps.releases import keep_earlier_release
from eurovoc_kg.steps.structure import inferred
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# The store takes in one segment while the next is read.
_SEGMENT_SIZE = 240_000
_OURS = "<" + PREFIXES["ekg"]
_CONCEPT_CLASSES = ("Descriptor", "ObsoleteDescriptor", "TopTerm", "Microthesaurus", "Domain")
_CONCEPT_KINDS = {str(getattr(EKG, name)) for name in _CONCEPT_CLASSES}
_COMPUTED = str(EKG.origin), f'"{Origin.COMPUTED}"'


def load_thesaurus(draft: Draft, sources: Sequence[str | Path]) -> None:
    if not sources:
        raise InputError("Name at least one SKOS file, or `eurovoc` to download it.")
    paths = [thesaurus_path(source) for source in sources]
    models = [path for path in paths if is_model_file(path)]
    if len(models) > 1:
        raise InputError("A workspace has one base model. Name only one.")
    if models:
        put_base(draft, models[0])
    _put_thesaurus(draft, paths, models)
    keep_earlier_release(draft)
    if not models:
        drop_unrelated_base(draft)


def _put_thesaurus(draft: Draft, paths: list[Path], models: list[Path]) -> None:
    recipe = Recipe(2, {"checksum": digest_of([_checksums(path) for path in paths])})
    stored = draft.layers.get("thesaurus")
    is_current = stored and stored.recipe == recipe and not draft.is_damaged("thesaurus")
    if is_current or draft.resume("thesaurus", recipe):
        return
    statements: list[str] = []
    segments = []
    with progress.task("Reading the thesaurus"):
        lines = _statements(paths, models, draft.mint)
        while some := list(islice(lines, _SEGMENT_SIZE)):
            statements += some
            segments.append(draft.objects.put_statements(some))
            draft.load_opening("thesaurus", segments)
        if len(kept := without_our_layers(statements)) < len(statements):
            segments = [draft.objects.put_statements(kept)]
    draft.put("thesaurus", recipe, segments)
    draft.keep_finished("thesaurus")


def _statements(paths: list[Path], models: list[Path], mint: Minter) -> Iterator[str]:
    """The lines of all files, each once."""
    files = (file for x in paths if x not in models for file in read_n_triples(x, mint.base))
    named = (named_lines_in(file, _fresh_iris(mint, n)) for n, file in enumerate(files))
    of_models = (skos_lines(ModelFile(model).thesaurus, mint) for model in models)
    seen: set[str] = set()
    for line in chain.from_iterable(chain(of_models, named)):
        if line not in seen:
            seen.add(line)
            yield line


def read_thesaurus(path: Path, contents: Contents | None = None) -> Thesaurus:
    """The thesaurus that `load` would make of a file, without storing it."""
    if contents and is_loaded(contents.state, path):
        return contents.thesaurus
    if is_model_file(path):
        return ModelFile(path).thesaurus
    mint = contents.mint if contents else Minter(DEFAULT_BASE_IRI)
    with progress.task(f"Reading {path.name}"):
        segment = Packed.of_lines(without_our_layers(list(_statements([path], [], mint))))
    try:
        return inferred([segment.content]).thesaurus
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _fresh_iris(mint: Minter, file: int) -> Iterator[NamedNode]:
    return (mint(".well-known", "genid", f"b{file}-{n}") for n in count())


def is_loaded(state: State, path: Path) -> bool:
    """Whether the workspace's thesaurus came from a file with this content."""
    loaded = state.layers["thesaurus"].recipe.parameters if "thesaurus" in state.layers else {}
    return path.is_file() and digest_of([_checksums(path)]) == loaded.get("checksum")


def check_not_loaded(state: State, target: Path) -> None:
    """Refuse to replace the file that the thesaurus was loaded from."""
    if is_loaded(state, target):
        raise InputError(f"{target} is the thesaurus that was loaded. Choose another name.")


def thesaurus_path(source: str | Path) -> Path:
    """The file or folder that a source names. "eurovoc" is downloaded first."""
    if source == "eurovoc" and not Path(source).is_file():
        return downloads.fetch(downloads.EUROVOC)
    return existing(model_path(source))


def _checksums(path: Path) -> list[str]:
    found = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as content:
                found.append(hashlib.file_digest(content, "sha256").hexdigest())
    return found


def without_our_layers(statements: list[str]) -> list[str]:
    """The statements without those that this program derived, in case the file is an export."""
    ours = {line for line in statements if _OURS in line}
    return list(_not_derived(statements, ours)) if ours else statements


def _not_derived(statements: Iterable[str], ours: set[str]) -> Iterator[str]:
    derived, exports, guesses = set(), set(), set()
    for subject, predicate, value in map(terms_of, ours):
        is_our_node = predicate == str(RDF.type) and value.startswith(_OURS)
        if (
            subject.startswith(_OURS)
            or predicate == str(DQV.isMeasurementOf)
            or (is_our_node and value not in _CONCEPT_KINDS)
        ):
            derived.add(subject)
        if is_our_node and value == str(EKG.Export):
            exports.add(subject)
        if (predicate, value) == _COMPUTED:
            guesses.add(subject)
    # The nodes that describe an export have IRIs that start with the export's IRI.
    described = tuple(f"{export[:-1]}/" for export in exports)
    guessed = stated_by(guesses, ours)
    for line in statements:
        terms = terms_of(line)
        is_derived = terms[0] in derived or line.startswith(described) or tuple(terms) in guessed
        if line not in ours and not is_derived:
            yield line
