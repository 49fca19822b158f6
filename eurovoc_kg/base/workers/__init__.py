"""Runs work in other processes, on this machine or on a Dask cluster.

The work is divided before it is known where it will run, and results come back in order. So
they do not depend on how many workers there are, or where.
"""

from eurovoc_kg.base.workers.spreading import share, spread

__all__ = ["share", "spread"]
