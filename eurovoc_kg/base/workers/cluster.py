"""Per-document work on a Dask cluster."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.metadata import entry_points, requires, version
from platform import python_version_tuple
from typing import TYPE_CHECKING, Any

import cloudpickle

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.workers.spreading import cluster
from eurovoc_kg.base.workers.tasks import TaskResult, WorkerPool, run_as_worker

if TYPE_CHECKING:
    from distributed import Client, Future

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 300
_SECONDS_BETWEEN_CHECKS = 2


@contextmanager
def on_cluster(scheduler: str) -> Iterator[None]:
    """Within this block, reading, analysis, suggestions and profiles run on a Dask cluster.

    The results are the same as on one machine. Workers need no access to the workspace or sources.
    """
    with _connected(scheduler) as client:
        token = cluster.set(partial(_pool, client, _software()))
        try:
            yield
        finally:
            cluster.reset(token)


@contextmanager
def _connected(scheduler: str) -> Iterator["Client"]:
    try:
        import dask
        from distributed import Client
    except ModuleNotFoundError as error:
        raise InputError("A scheduler needs Dask: pip install 'eurovoc-kg[dask]'") from error
    # The scheduler holds each task's data on purpose: so it can give a lost task to another.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        try:
            # Without an address, Dask would start a cluster of its own.
            client = Client(
                scheduler.strip() or "none://", timeout=SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler}. Give the address that "
                "`dask scheduler` printed, such as tcp://10.0.0.5:8786."
            ) from error
        try:
            yield client
        finally:
            with suppress(OSError):  # The scheduler may be gone.
                client.close(timeout=SECONDS_TO_CONNECT)


@contextmanager
def _pool(client: "Client", software: dict[str, str], work: bytes) -> Iterator[WorkerPool]:
    with _reporting_loss():
        # A task and not `scatter`, whose data would be lost with the worker that holds it.
        shared = client.submit(bytes, work, pure=False)
        size = len(client.nthreads())

    def submit(item: Any) -> Callable[[], TaskResult]:
        with _reporting_loss():
            future = client.submit(_run, software, shared, cloudpickle.dumps(item), pure=False)
        return partial(outcome, future)

    def outcome(future: "Future[TaskResult]") -> TaskResult:
        nonlocal size
        waited = 0
        with _reporting_loss():
            while not _is_done(future):
                size = len(client.nthreads())
                waited = 0 if size else waited + _SECONDS_BETWEEN_CHECKS
                if waited == _SECONDS_BETWEEN_CHECKS:
                    logger.warning("The cluster has no workers. Waiting for one to join.")
                if waited >= SECONDS_WITHOUT_WORKERS:
                    raise EurovocKgError(
                        "No worker has joined the cluster. Start one, and run again."
                    )
            return future.result()

    yield WorkerPool(submit, lambda: max(size, 1))


def _is_done(future: "Future[Any]") -> bool:
    with suppress(TimeoutError):
        future.exception(timeout=_SECONDS_BETWEEN_CHECKS)
    return bool(future.done())


@contextmanager
def _reporting_loss() -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise EurovocKgError(
            "One piece of work ended several workers in turn. Give each 2 GB of memory or more, "
            "and the same release of eurovoc-kg as here."
        ) from error
    except Exception as error:
        lost = CancelledError, ClosedClientError, CommClosedError, ConnectionError
        # Dask wraps the last attempt to reconnect, refused or timed out, in a plain OSError.
        unanswered = isinstance(error.__cause__, CommClosedError | TimeoutError)
        if not isinstance(error, lost) and not unanswered:
            raise
        raise EurovocKgError(
            "The connection to the Dask scheduler was lost. Run the command again."
        ) from error


@cache
def _software() -> dict[str, str]:
    """The versions that every worker must have, since others may give other results."""
    needed = [re.split(r"[^\w.-]", x)[0] for x in requires("eurovoc-kg") or () if ";" not in x]
    pipelines = sorted(entry_points(group="spacy_models").names)
    return {
        "Python": ".".join(python_version_tuple()[:2]),
        **{name: version(name) for name in ("eurovoc-kg", *needed)},
        "the spaCy pipelines": f"[{', '.join(f'{x} {version(x)}' for x in pipelines)}]",
    }


def _run(software: dict[str, str], work: bytes, item: bytes) -> TaskResult:
    for name, needed in software.items():
        if (own := _software().get(name)) != needed:
            raise EurovocKgError(
                f"A worker has {name} {own}, and this machine has {needed}. "
                "Install the same on all of them."
            )
    return run_as_worker(work, cloudpickle.loads(item))
