"""Files of a model on the Hugging Face hub, through the hub's own client and its cache."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors
from tqdm import tqdm

from eurovoc_kg import progress
from eurovoc_kg.base.errors import EurovocKgError, InputError

# Otherwise requests name the libraries that are installed here.
constants.HF_HUB_DISABLE_TELEMETRY = True


class HubModel:
    """One commit of a model: that of `revision`, or else the newest."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        self.name = name
        with self._explaining():
            found = huggingface_hub.model_info(name, revision=revision, timeout=30)
        self.commit = str(found.sha)
        self.files = {file.rfilename for file in found.siblings or ()}

    def missing_bytes(self, files: Sequence[str]) -> int:
        return sum(self._size(file) for file in files if not self._cached(file))

    def download(self, files: Sequence[str]) -> Path:
        """The folder that has these files."""
        with (
            progress.task(f"Downloading {self.name}", self.missing_bytes(files)) as advance,
            self._explaining(),
        ):
            for file in files:
                path = huggingface_hub.hf_hub_download(
                    self.name, file, revision=self.commit, tqdm_class=_reporting_to(advance)
                )
        return Path(path).parents[file.count("/")]

    def _cached(self, file: str) -> bool:
        found = huggingface_hub.try_to_load_from_cache(self.name, file, revision=self.commit)
        return isinstance(found, str)

    def _size(self, file: str) -> int:
        with self._explaining():
            address = huggingface_hub.hf_hub_url(self.name, file, revision=self.commit)
            return huggingface_hub.get_hf_file_metadata(address).size or 0

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except errors.RevisionNotFoundError as error:
            raise InputError(f"{self.name} has no such revision on the hub.") from error
        except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
            raise InputError(
                f"{self.name} is neither a folder nor a model that the Hugging Face hub offers. "
                "For a private model, set HF_TOKEN."
            ) from error
        except (httpx2.HTTPError, errors.LocalEntryNotFoundError, ConnectionError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise EurovocKgError(
                f"Cannot get {self.name} from the Hugging Face hub: {cause}. "
                "Try again later, or name a folder that has a copy of the model."
            ) from error


def _reporting_to(advance: progress.Advance) -> Any:
    """A class of progress bar for the client, which draws nothing."""

    class _Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *, initial: int = 0, total: int | None = None, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())
            advance(initial)

        def update(self, n: float = 1) -> None:
            advance(int(n))

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without this, a Xet download makes a second bar, and its bytes count twice."""

        set_transfer_postfix_str = update_transfer

    return _Bar
