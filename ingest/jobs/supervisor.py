"""A supervisor that restarts child processes, and ends them however the parent ends."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

logger = logging.getLogger(__name__)

SUPERVISED = "_HRAMBA_SUPERVISED"
SECONDS_TO_END = 8
SECONDS_BETWEEN_STARTS = 3


def hramba(*arguments: str) -> list[str]:
    return ["portal", *arguments]


def supervise(modules: Sequence[list[str]], meanwhile: Callable[[], None] = lambda: None) -> None:
    """Run each module with its arguments, and start it again when it ends, until SIGINT or SIGTERM."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    children = [(_start(module), time.monotonic()) for module in modules]
    try:
        while not stopping.wait(0.2):
            meanwhile()
            for at, (child, started) in enumerate(children):
                if child.poll() is not None and time.monotonic() - started > SECONDS_BETWEEN_STARTS:
                    logger.warning("“%s” ended with %d, and starts again.", " ".join(modules[at]), child.returncode)
                    children[at] = (_start(modules[at]), time.monotonic())
    finally:
        for child, _started in children:
            child.terminate()
        deadline = time.monotonic() + SECONDS_TO_END
        for child, _started in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            child.kill()


def end_with_supervisor() -> None:
    """End this child when its standard input closes, which happens even if the parent gets SIGKILL."""

    def wait() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SECONDS_TO_END)
        os._exit(1)

    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=wait, daemon=True).start()
        # Ctrl-C reaches the whole process group, and the parent ends its children itself.
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def module_command(module: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return the command and environment that run a module of this installation, from any working folder."""
    root = str(Path(__file__).resolve().parents[2])
    path = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    return [sys.executable, "-P", "-m", *module], {**os.environ, "PYTHONPATH": path}


def _start(module: list[str]) -> "subprocess.Popen[bytes]":
    command, environment = module_command(module)
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment | {SUPERVISED: "1"})
