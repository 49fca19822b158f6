"""Per-document work in other processes: this machine's, or those of a Dask cluster.

Pieces are cut before it is known where they run, and come back in order. So neither the number
of workers nor their place changes a result.
"""

from eurovoc_kg.base.workers.spreading import spread

__all__ = ["spread"]
