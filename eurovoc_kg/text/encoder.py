"""A sentence encoder: it gives texts of like meaning like vectors, whatever their language."""

import hashlib
import json
import re
import shlex
import shutil
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from eurovoc_kg import progress
from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.cache import cache_folder
from eurovoc_kg.base.errors import EurovocKgError, InputError

if TYPE_CHECKING:
    from eurovoc_kg.text.encoder_runtime import EncoderRuntime

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_LARGE_FILES = ("tokenizer.json", "model.safetensors")
_SMALL_FILES = ("config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json")
_FOLDER_REVISION = "sha256-"
_SETTINGS = "encoder.json"  # It is written last.
_CONVERTED = (
    _SETTINGS,
    "tokenizer.json",
    "layers.onnx",
    "pieces.npy",
    "scales.npy",
    "positions.npy",
)
_loading = threading.Lock()


@dataclass(frozen=True)
class Encoder:
    """Names an encoder. Its files are read from the user's cache when they are first needed."""

    name: str
    """A model on the Hugging Face hub, or the last part of a folder's path."""
    revision: str
    """The commit on the hub, or a hash of the folder's files."""

    @classmethod
    def fetch(cls, name_or_folder: str | Path, revision: str | None = None) -> Self:
        """Puts an encoder in the cache. The hub is not asked about one that is there."""
        if folder := _as_folder(name_or_folder):
            return cls._from_folder(folder, revision)
        name = str(name_or_folder)
        return cls._cached(name, revision) or cls._from_hub(name, revision)

    @property
    def width(self) -> int:
        return self._settings()["width"]

    def encode(self, texts: Sequence[str], most_tokens: int = 128) -> NDArray[np.float32]:
        """A row of length 1 for each text's first tokens. It depends on that text alone."""
        if not len(texts):
            return np.empty((0, self.width), np.float32)
        with _loading:
            runtime = _runtime(self, self._folder)
        return runtime.encode(texts, most_tokens)

    @classmethod
    def _cached(cls, name: str, revision: str | None) -> Self | None:
        if not revision and (note := _revision_note(name)).exists():
            revision = note.read_text("utf-8")
        return cls(name, revision) if revision and cls(name, revision)._is_cached else None

    @classmethod
    def _from_folder(cls, folder: Path, revision: str | None) -> Self:
        present = [x for x in (*_SMALL_FILES, *_LARGE_FILES) if (folder / x).is_file()]
        _check_files(str(folder), present)
        digest = hashlib.sha256()
        for name in present:
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        encoder = cls(folder.resolve().name, _FOLDER_REVISION + digest.hexdigest()[:32])
        if revision and revision != encoder.revision:
            raise InputError(
                f"The encoder in {folder} has the revision {encoder.revision}, not {revision}. "
                "Name an unchanged copy of the folder that the model was trained with."
            )
        encoder._convert(folder)
        return encoder

    @classmethod
    def _from_hub(cls, name: str, revision: str | None) -> Self:
        from eurovoc_kg.net.hub import HubModel
        from eurovoc_kg.text.encoder_conversion import EncoderSource

        model = HubModel(name, revision)
        encoder = cls(name, model.commit)
        if not encoder._is_cached:
            _check_files(name, model.files)
            # A model that cannot be used is refused before the long download.
            EncoderSource(name, model.download([x for x in _SMALL_FILES if x in model.files]))
            encoder._convert(model.download(_LARGE_FILES))
        if not revision:
            write_file(_revision_note(name), encoder.revision.encode())
        return encoder

    def _convert(self, source: Path) -> None:
        if self._is_cached:
            return
        import portalocker

        from eurovoc_kg.text.encoder_conversion import EncoderSource

        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with self._folder.with_suffix(".lock").open("a") as lock:
            portalocker.lock(lock, portalocker.LockFlags.EXCLUSIVE)
            if not self._is_cached:
                shutil.rmtree(self._folder, ignore_errors=True)  # What a killed process left.
                self._folder.mkdir()
                with progress.task(f"Preparing {self.name}"):
                    settings = EncoderSource(self.name, source).convert(self._folder)
                write_file(self._folder / _SETTINGS, json.dumps(settings).encode())

    @property
    def _folder(self) -> Path:
        return _in_cache(self.revision)

    @property
    def _is_cached(self) -> bool:
        return all((self._folder / file).exists() for file in _CONVERTED)

    def _settings(self) -> dict[str, Any]:
        if not self._is_cached:
            is_local = self.revision.startswith(_FOLDER_REVISION)
            source = "FOLDER" if is_local else self.name
            command = shlex.join(
                ["eurovoc-kg", "fetch-encoder", source, "--revision", self.revision]
            )
            which = f", where FOLDER is a copy of the folder {self.name}" if is_local else ""
            raise EurovocKgError(
                f"The sentence encoder {self.name} is not on this machine. Run `{command}`{which}."
            )
        return json.loads((self._folder / _SETTINGS).read_bytes())


def download_size(name_or_folder: str | Path) -> int:
    """How many bytes `Encoder.fetch` would download."""
    name = str(name_or_folder)
    if _as_folder(name) or Encoder._cached(name, None):
        return 0
    from eurovoc_kg.net.hub import HubModel

    model = HubModel(name)
    if Encoder._cached(name, model.commit):
        return 0
    _check_files(name, model.files)
    return model.missing_bytes([x for x in (*_SMALL_FILES, *_LARGE_FILES) if x in model.files])


@lru_cache(maxsize=2)
def _runtime(encoder: Encoder, folder: Path) -> "EncoderRuntime":
    """Loaded once in a process, however often the encoder is sent to it."""
    settings = encoder._settings()
    from eurovoc_kg.text.encoder_runtime import EncoderRuntime

    return EncoderRuntime(folder, settings["pooling"], settings["lower_case"])


def _as_folder(name_or_folder: str | Path) -> Path | None:
    path = Path(name_or_folder).expanduser()
    return path if name_or_folder and path.is_dir() else None


def _check_files(name: str, present: Collection[str]) -> None:
    if missing := [x for x in ("config.json", *_LARGE_FILES) if x not in present]:
        raise InputError(f"Cannot use {name} as a sentence encoder: it lacks {', '.join(missing)}.")


def _revision_note(name: str) -> Path:
    """The file that says which revision of a model on the hub was fetched."""
    return _in_cache(f"revision-of-{name}")


def _in_cache(name: str) -> Path:
    return cache_folder() / "encoders" / re.sub(r"[^\w-]", "--", name)
