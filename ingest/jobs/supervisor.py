"""A supervisor that restarts child processes, and ends them however the parent ends."""

import gc
import logging
import os
import runpy
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path

from django.db import connections

from ingest.jobs.process_pool import stop_pools

logger = logging.getLogger(__name__)

SUPERVISED = "_HRAMBA_SUPERVISED"
"""The variable with a child's id and name. It outlasts an `exec`, and means nothing to the child's own children."""
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
SECONDS_TO_END = 8
SECONDS_BETWEEN_STARTS = 3


def hramba(*arguments: str) -> list[str]:
    return ["portal", *arguments]


def supervise(modules: Sequence[list[str]], meanwhile: Callable[[], None] = lambda: None) -> None:
    """Run each module with its arguments, and start it again when it ends, until SIGINT or SIGTERM.

    The children are forked, so they share what the caller has imported. The caller must hold no lock or lease.
    """
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    lifeline = os.pipe()
    children = [(_start(module, lifeline), time.monotonic()) for module in modules]
    try:
        while not stopping.wait(0.2):
            meanwhile()
            for at, (child, started) in enumerate(children):
                if child.exitcode is not None and time.monotonic() - started > SECONDS_BETWEEN_STARTS:
                    logger.warning("“%s” ended with %d, and starts again.", " ".join(modules[at]), child.exitcode)
                    children[at] = (_start(modules[at], lifeline), time.monotonic())
    finally:
        for child, _started in children:
            child.terminate()
        deadline = time.monotonic() + SECONDS_TO_END
        while time.monotonic() < deadline and any(child.is_alive() for child, _started in children):
            time.sleep(0.02)
        for child, _started in children:
            child.kill()


def end_with_supervisor() -> None:
    """End this child when its standard input closes, which happens even if the parent gets SIGKILL."""

    def wait() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SECONDS_TO_END)
        os._exit(1)

    pid, _space, name = os.environ.get(SUPERVISED, "").partition(" ")
    if pid == str(os.getpid()):
        with suppress(OSError):  # A forked process has its parent's command line, so `ps` and `top` need a name.
            Path("/proc/self/comm").write_text(f"hramba {name}")
        threading.Thread(target=wait, daemon=True).start()
        # Ctrl-C reaches the whole process group, and the parent ends its children itself.
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def module_command(module: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return the command and environment that run a module of this installation, from any working folder."""
    root = str(Path(__file__).resolve().parents[2])
    path = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    return [sys.executable, "-P", "-m", *module], {**os.environ, "PYTHONPATH": path}


def _start(module: list[str], lifeline: tuple[int, int]) -> BaseProcess:
    connections.close_all()  # Two processes must never share a connection.
    child = get_context("fork").Process(target=_run_child, args=(module, lifeline))
    # Until the child has its own handlers, it would take a signal for its parent's and go on.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        child.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return child


def _run_child(module: list[str], lifeline: tuple[int, int]) -> None:
    """Run a module as `python -m` would, with the pipe from the supervisor as its standard input."""
    gc.freeze()  # A collection would copy the memory that it shares with its parent.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    os.dup2(lifeline[0], 0)
    for end in set(lifeline) - {0}:
        os.close(end)
    # With these the child can also execute itself anew.
    sys.orig_argv, environment = module_command(module)
    name = module[1] if module[0] == "portal" else module[0].rpartition(".")[2]
    os.environ.update(environment | {SUPERVISED: f"{os.getpid()} {name.partition('_')[0]}"})
    sys.argv = list(module)
    try:
        runpy.run_module(module[0], run_name="__main__")
    finally:
        stop_pools()  # A forked process skips `atexit`.
