"""Starting a process at the least cost."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def set_up_django() -> None:
    """Load the settings and the apps."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
    # Work is spread over processes. NumPy would start a thread for every core in each, with a buffer of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
    atexit.register(gc.freeze)  # Or the interpreter takes every module apart, only to exit.
    with importing():
        import django

        django.setup()


@contextmanager
def importing() -> Iterator[None]:
    """Keep the garbage collector from what is made in the block, for good.

    Modules are never garbage. The collector also writes to each object that it visits, so a forked process would
    have to copy all the memory that it shares with its parent.
    """
    gc.collect()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
