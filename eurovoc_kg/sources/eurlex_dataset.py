"""The corpus `eurlex`: EUR-Lex's English texts on the Hugging Face hub, a Parquet file a day."""

import json
import os
import re
from collections.abc import Iterator
from datetime import date

from eurovoc_kg import progress
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.sources.downloads import Download, fetch
from eurovoc_kg.sources.files import File, LeftOut, files_in

NAME = "eurlex"
_DATASET = "datasets/do-me/EUR-LEX"
_FIRST_YEAR = 1951
_DAY_FILE = re.compile(r"files/\d{4}/(dataset_[\d-]+_eng)\.parquet")


def years_in(written: str) -> list[int]:
    """The years of a name such as `eurlex:2020-2024,2026`."""
    years, now = set[int](), date.today().year
    for part in re.split("[:,]", written.partition(":")[2]):
        span = re.fullmatch(r"(\d{4})(?:-(\d{4}))?", part.strip())
        if not span or not _FIRST_YEAR <= int(span[1]) <= int(span[2] or span[1]) <= now:
            raise InputError(
                f"{written!r} does not name years from {_FIRST_YEAR} to {now}. "
                f"Write {NAME}:2024 or {NAME}:2020-2024. All years together are about 7 GB."
            )
        years.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(years)


def listed(years: list[int]) -> list[Download]:
    """The files that the data set now has for these years, by date."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    try:
        days = [day for year in years for day in _days(hub, year)]
    except (Unavailable, Refused) as error:
        raise EurovocKgError(
            f"Could not list the files of {NAME} on the Hugging Face hub: {error}. Try again later."
        ) from error
    if not days:
        raise InputError(f"The data set {NAME} has no file of these years.")
    return days


def files(days: list[Download]) -> Iterator[File | LeftOut]:
    paths = [fetch(day) for day in progress.track(days, f"Downloading {NAME}")]
    for path in paths:
        for superseded in set(path.parent.glob(f"{path.name.partition('.')[0]}.*.parquet")) - {
            path
        }:
            superseded.unlink(missing_ok=True)
        yield from files_in(path)


def _days(hub: str, year: int) -> list[Download]:
    from eurovoc_kg.net.client import Client
    from eurovoc_kg.net.retry import with_retries

    def ask() -> list[Download]:
        # A page of the listing has 1,000 entries, which is more than a year has days.
        reply = Client().get(f"{hub}/api/{_DATASET}/tree/main/files/{year}")
        if reply.headers.get("X-Error-Code") == "EntryNotFound":
            return []
        try:
            entries = sorted(json.loads(reply.checked().content), key=lambda entry: entry["path"])
            return [
                Download(
                    # A day's file is rewritten when more of its works are indexed.
                    f"{NAME}/{year}/{day[1]}.{int(entry['oid'][:12], 16):x}.parquet",
                    f"{hub}/{_DATASET}/resolve/main/{day[0]}",
                    entry.get("lfs", {}).get("oid"),
                    size=int(entry["size"]),
                    is_mirrored=False,
                )
                for entry in entries
                if (day := _DAY_FILE.fullmatch(entry["path"]))
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise Unavailable("it sent something other than a list of files") from error

    return with_retries(ask)
