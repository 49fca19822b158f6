"""Where downloads, and what is made of them, are kept for all of a user's workspaces."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("EUROVOC_KG_CACHE") or user_cache_path("eurovoc-kg"))
