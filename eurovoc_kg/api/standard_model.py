"""Making the standard model, which needs no workspace."""

import hashlib
import logging
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from zipfile import is_zipfile

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.cache import cache_folder
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI, digest_of
from eurovoc_kg.graph.objects import Packed
from eurovoc_kg.graph.statements import named_lines
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.importing.thesaurus import without_our_layers
from eurovoc_kg.importing.training_corpus import TrainingCorpus
from eurovoc_kg.indexing.indexer import Indexer, model_target
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.net.addresses import without_credentials
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.cellar import TITLES
from eurovoc_kg.sources.cellar.releases import current_eurovoc
from eurovoc_kg.sources.cellar.selection import eurovoc_iri
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.files import LeftOut, existing
from eurovoc_kg.sources.rdf import read_rdf
from eurovoc_kg.sources.reading import is_address
from eurovoc_kg.steps.model import MODEL
from eurovoc_kg.steps.structure import inferred
from eurovoc_kg.text.encoder import DEFAULT_ENCODER, Encoder, download_size
from eurovoc_kg.thesaurus.subjects import SubjectResolver
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

logger = logging.getLogger(__name__)

_CURRENT_DATA = ("eurlex57k", TITLES)


@dataclass(frozen=True)
class StandardModel:
    file: Path
    trained: bool
    """False if the model in the file had been made from the very same input."""
    documents: int
    """How many of the documents have descriptors."""
    newest: str
    """The date of the newest of those, or its year; empty if none has one."""
    left_out: list[LeftOut]


def setup(
    thesaurus: str | Path = "eurovoc",
    *corpus: Source | Corpus,
    language: str | None = None,
    output: str | Path | None = None,
    encoder: str | Path | None = None,
) -> StandardModel:
    """Make the standard model, or bring it up to date. It goes to the cache, or to `output`.

    By default it downloads the current EuroVoc, EURLEX57K, the titles that Cellar has indexed
    since, and a multilingual sentence encoder. `encoder` names another on the Hugging Face hub or
    in a folder, or is "none". If a source cannot be reached, the file stays as it was.
    """
    given = Corpus.of(corpus, language)
    cache_folder().mkdir(parents=True, exist_ok=True)
    target = model_target(output) if output else downloads.standard_model_file()
    name = str(encoder or DEFAULT_ENCODER)
    try:
        made = _make(thesaurus, given, "" if name.lower() == "none" else name, target)
    except InputError:
        raise
    except EurovocKgError as error:
        state = f"{target} was not brought up to date" if target.exists() else "No model was made"
        raise EurovocKgError(
            f"{str(error).rstrip('.')}. {state}. What was fetched is kept for the next `setup`."
        ) from error
    done = "Wrote {}" if made.trained else "Nothing has changed since {} was made"
    logger.info(
        "%s, from %s. %s",
        done.format(target),
        counted(made.documents, "indexed document"),
        _age(made.newest),
    )
    return made


def _make(source: str | Path, corpus: Corpus, encoder: str, target: Path) -> StandardModel:
    thesaurus, corpus = _sources(source, corpus, encoder)
    revision = Encoder.fetch(encoder).revision if encoder else ""
    documents = _documents(corpus)
    subjects = _subjects(documents, thesaurus)
    labelled = np.flatnonzero(subjects @ thesaurus.live.astype(np.float32)).tolist()
    if not labelled:
        raise InputError("No document has a descriptor of this thesaurus, so none can be learnt.")
    program = version("eurovoc-kg"), MODEL.revision, MODEL.constants()
    vocabulary = hashlib.sha256(archived(thesaurus.members())).hexdigest()
    recipe = digest_of([program, revision, vocabulary, documents.digest()])
    # The note has the checksum of the model that this input gave, wherever that was put.
    note = cache_folder() / "setups" / recipe
    is_current = note.exists() and target.exists() and note.read_bytes() == _checksum(target)
    if not is_current:
        logger.info("Training on %s.", counted(len(labelled), "document"))
        settings = Settings(encoder=encoder)
        model = train_model(documents.batched(), subjects, thesaurus, settings, cache_folder())
        if target == downloads.standard_model_file() and not is_zipfile(target):
            target.unlink(missing_ok=True)  # It is damaged, and `save` replaces only a model.
        Indexer(model).save(target)
        note.parent.mkdir(exist_ok=True)
        write_file(note, _checksum(target))
    newest = documents.newest(labelled)
    return StandardModel(target, not is_current, len(labelled), newest, corpus.left_out)


def _sources(source: str | Path, corpus: Corpus, encoder: str) -> tuple[Thesaurus, Corpus]:
    """The thesaurus and the corpus, after saying how much there is to download."""
    has_own_documents = bool(corpus.sources)
    corpus = corpus if has_own_documents else Corpus(_CURRENT_DATA)
    if source == "eurovoc" and not Path(source).is_file():
        release = current_eurovoc()
        _announce({"EuroVoc": downloads.bytes_to_fetch([release])}, corpus, encoder)
        return _thesaurus(downloads.fetch(release)), corpus
    thesaurus = _thesaurus(existing(source))
    if not has_own_documents and not any(map(eurovoc_iri, thesaurus.iris)):
        raise InputError(f"{source} is not EuroVoc. After it, name documents indexed with it.")
    _announce({}, corpus, encoder)
    return thesaurus, corpus


def _announce(sizes: dict[str, int | None], corpus: Corpus, encoder: str) -> None:
    sizes = sizes | corpus.download_sizes()
    sizes["the encoder"] = download_size(encoder) if encoder else 0
    if parts := [f"{name} ({_megabytes(size)})" for name, size in sizes.items() if size != 0]:
        known = sum(filter(None, sizes.values()))
        total = f"{'more than' if None in sizes.values() else 'about'} {_megabytes(known)}"
        logger.info("To download%s: %s.", f", {total}" if known else "", ", ".join(parts))


def _megabytes(size: int | None) -> str:
    return "size unknown" if size is None else f"{max(round(size / 1e6), 1):,} MB"


def _thesaurus(path: Path) -> Thesaurus:
    mint = Minter(DEFAULT_BASE_IRI)
    fresh = (mint(".well-known", "genid", number) for number in count())
    with progress.task("Reading the thesaurus"):
        lines = named_lines(chain.from_iterable(read_rdf(path, mint.base)), fresh)
        segment = Packed.of_lines(without_our_layers(list(lines)))
    return inferred([segment.content]).thesaurus


def _documents(corpus: Corpus) -> TrainingCorpus:
    documents = TrainingCorpus(progress.track(corpus, "Reading documents"), cache_folder())
    addresses = {without_credentials(str(x)) for x in corpus.sources if is_address(x)}
    # Without a whole source, a worse model would replace the present one.
    if missing := [x for x in corpus.left_out if x.location in addresses]:
        raise EurovocKgError(f"Could not read {missing[0]}")
    return documents


def _subjects(documents: TrainingCorpus, thesaurus: Thesaurus) -> m.Sparse:
    resolver = SubjectResolver(thesaurus)
    rows = [resolver.resolve(x.subjects, x.language).descriptors for x in documents.entries()]
    for problem in resolver.problems():
        logger.warning("%s", problem)
    return m.from_rows(rows, len(thesaurus))


def _checksum(file: Path) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def _age(newest: str) -> str:
    if not newest:
        return "None has a date."
    if len(newest) < len("YYYY-MM-DD"):
        return f"The newest is from {newest}."
    days = (date.today() - date.fromisoformat(newest)).days
    age = counted(days // 365, "year") if days >= 2 * 365 else counted(days, "day")
    return f"The newest is from {newest}, {age} ago."
