"""Starting the server."""

import gc
import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.workers.local import cores
from eurovoc_kg.base.workers.resident import ResidentProcess
from eurovoc_kg.web.options import GARBAGE_THRESHOLDS, LONGEST_QUERY, ServerOptions, ip_address

_SECONDS_TO_FINISH = 3


def serve(options: ServerOptions, on_ready: Callable[[str], None]) -> None:
    """Answer until interrupted. `on_ready` gets the address once requests will be answered."""
    gc.set_threshold(*GARBAGE_THRESHOLDS)
    with _listening(options) as listener, _profile_process(options.workspace) as profiles:
        # Only now, so that the other process has these seconds too.
        import uvicorn

        from eurovoc_kg.web.app import create_app

        config = uvicorn.Config(
            create_app(options, profiles),
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            # A query sent by GET may be escaped to three times its length.
            http="h11",
            h11_max_incomplete_event_size=4 * LONGEST_QUERY,
        )
        on_ready(_address(options.host, listener.getsockname()[1]))
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _profile_process(workspace: Path) -> AbstractContextManager[ResidentProcess | None]:
    """It gives an analysis a second core, and loads the workspace while the server does."""
    if cores() == 1:
        return nullcontext()
    return closing(ResidentProcess("eurovoc_kg.web.profile_worker", str(workspace)))


def _listening(options: ServerOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except OSError as error:
        raise EurovocKgError(
            f"Cannot listen on {options.host}, port {options.port}: {error.strerror}. "
            "Choose another with --host or --port."
        ) from error
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    address = ip_address(host)
    name = "localhost" if address and address.is_unspecified else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
