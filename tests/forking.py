"""Runs the command line in a fork of a process that has done the slow imports.

`command()` gives a small launcher to start in place of `python -m eurovoc_kg`. The launcher hands
its arguments, folder, environment and standard streams to the server, which forks and runs the real
`main()`. The launcher passes SIGINT and SIGTERM on and ends as the fork does. If the launcher is
killed, so is the fork, and its output pipes close only when it is gone.
`run` does without the launcher, and can kill the command at a given moment of its work.

A test of imports, of memory limits or of the process tree needs `FRESH` instead.
"""

import atexit
import gc
import json
import os
import pkgutil
import resource
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

FRESH = [sys.executable, "-m", "eurovoc_kg"]

# Libraries that the package imports only when it needs them.
_LATE_IMPORTS = [
    "gensim.models",
    "loky",
    "py3langid.langid",
    "rich.table",
    "simplemma",
    "sklearn.cluster",
    "spacy.lang.en",
    "wordfreq",
]

_LAUNCHER = """
import json, os, signal, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect(sys.argv[1])
socket.send_fds(server, [b"."], [0, 1, 2])
server.sendall(json.dumps([sys.argv[2:], os.getcwd(), dict(os.environ)]).encode() + b"\\n")
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, _: server.send(bytes([number])))
server.recv(1)
status = int(server.recv(16))
if status < 0:
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
os._exit(status)
"""


class Ran(NamedTuple):
    status: int
    """Negative if a signal ended it, which it cannot once the command has finished."""
    seconds: float
    notes: str
    """Its standard error."""


def command():
    """What to start in place of `eurovoc-kg`."""
    return (sys.executable, "-I", "-S", "-c", _LAUNCHER, _address())


def run(arguments, folder, environment, kill_after=None, largest_file=None):
    """Runs a command in `folder`. Its seconds count from the call of `main()`."""
    request = [list(map(str, arguments)), str(folder), os.environ | environment, largest_file]
    reading, writing = os.pipe()
    with (
        socket.socket(socket.AF_UNIX) as server,
        os.fdopen(reading, encoding="utf-8") as pipe,
        ThreadPoolExecutor(1) as reader,
    ):
        server.connect(_address())
        with Path(os.devnull).open("r+b") as nothing, os.fdopen(writing, "wb"):
            socket.send_fds(server, [b"."], [nothing.fileno(), nothing.fileno(), writing])
        server.sendall(json.dumps(request).encode() + b"\n")
        notes = reader.submit(pipe.read)
        server.recv(1)
        begun = time.monotonic()
        if not select.select([server], [], [], kill_after)[0]:
            with suppress(ConnectionError):
                server.send(bytes([signal.SIGKILL]))
        return Ran(int(server.recv(16)), time.monotonic() - begun, notes.result())


@cache
def _address():
    """The first call starts the server."""
    folder = tempfile.TemporaryDirectory()
    address = f"{folder.name}/socket"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            cwd=Path(__file__).parents[1],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    return address


def _warm_up():
    """Nothing here may open a store or leave a thread running, as a fork would lose it."""
    import numba

    import eurovoc_kg
    from eurovoc_kg.text.languages import identifier
    from eurovoc_kg.text.lemmas import lemmatizer

    for module in pkgutil.walk_packages(eurovoc_kg.__path__, "eurovoc_kg."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    for name in _LATE_IMPORTS:
        import_module(name)
    identifier()
    for language in ("de", "en", "fr"):
        lemmatizer(language)("quota")
    numba.njit(lambda: 0)()  # Starting the compiler costs more than loading a cached function.


def _serve(listener):
    """Until the test run ends, which closes standard input. Only the forks return."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # No zombies.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        launcher, _ = listener.accept()
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return _fork_for(launcher)
        launcher.close()
    os._exit(0)


def _fork_for(launcher):
    """Returns in a fork that has the launcher's surroundings, and reports how that fork ends."""
    with launcher:
        streams = socket.recv_fds(launcher, 1, 3)[1]
        with launcher.makefile("rb") as lines:
            request = json.loads(lines.readline())
        if not (fork := os.fork()):
            _take_over(streams, *request)
            launcher.send(b".")
            return
        threading.Thread(target=_pass_signals, args=[launcher, fork], daemon=True).start()
        status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        with suppress(OSError):
            launcher.sendall(b"%d" % status)
        os._exit(0)


def _pass_signals(launcher, fork):
    with suppress(OSError):
        while number := launcher.recv(1):
            os.kill(fork, number[0])
        os.kill(fork, signal.SIGKILL)


def _take_over(streams, arguments, folder, environment, largest_file=None):
    if largest_file:
        sys.dont_write_bytecode = True  # Python would keep a file that was cut short.
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    sys.argv[1:] = arguments
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _main():
    """Leaves out the interpreter's teardown, which with all these imports outlasts a command."""
    try:
        import_module("eurovoc_kg.cli").main()
    except SystemExit as ending:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(ending.code or 0)


if __name__ == "__main__":
    gc.disable()
    _warm_up()
    gc.freeze()  # Or each fork's collector would walk, and so copy, all that was imported.
    gc.enable()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    _main()
