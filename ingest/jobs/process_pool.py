"""A process pool for native parsers, so that a hang or a crash costs only one page."""

import atexit
import gc
import multiprocessing
import os
import resource
import signal
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.start_up import set_up_django

P = ParamSpec("P")
T = TypeVar("T")

PAGE_TIMEOUT = 60
MAX_MEMORY = 4 << 30
MAX_TASKS_PER_WORKER = 10_000
"""Workers are replaced now and then, in case a native parser leaks on some input."""
IDLE_SECONDS = 60.0
"""A pool that has had no task for this long ends, and gives its memory back."""
NICENESS = 10
"""For pools of several workers, so that the process which feeds them and stores their results never waits."""
GC_THRESHOLD = 50_000
"""A batch makes many objects and few cycles, so the default of 700 wastes time."""


class ParserLimitExceeded(Refusal):
    """A task that took too long or too much memory, or crashed its process."""


class _Pool:
    """Workers that start with the first task."""

    def __init__(self, workers: int) -> None:
        from pebble import ProcessPool

        context: Any = multiprocessing.get_context("spawn")
        self.processes = ProcessPool(workers, MAX_TASKS_PER_WORKER, _prepare_worker, [workers], context)
        self._tasks: set[Future[Any]] = set()
        self._last_used = time.monotonic()

    def watch(self, task: Future[Any]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._forget)

    def _forget(self, task: Future[Any]) -> None:
        self._last_used = time.monotonic()
        self._tasks.discard(task)

    def seconds_left(self) -> float:
        return IDLE_SECONDS if self._tasks else self._last_used + IDLE_SECONDS - time.monotonic()

    def stop(self) -> None:
        self.processes.stop()  # type: ignore[no-untyped-call]
        self.processes.join()


_pools: dict[tuple[str, int], _Pool] = {}
"""By lane and number of workers."""
_pools_lock = threading.RLock()
_lane = ContextVar("lane", default="bulk")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def lane(name: str) -> Iterator[None]:
    """Send this thread's tasks to a lane's own pools, where they wait behind no other lane's."""
    token = _lane.set(name)
    try:
        yield
    finally:
        _lane.reset(token)


def supervised(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a module's function in another process, which has no database. Its arguments and result are pickled."""
    return result_of(submit(1, PAGE_TIMEOUT, function, *args, **kwargs))


def submit(workers: int, seconds: float, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    key = (_lane.get(), workers)
    with _pools_lock:
        if key not in _pools or not _pools[key].processes.active:
            _pools[key] = _Pool(workers)
            threading.Thread(target=_stop_when_idle, args=(key, weakref.ref(_pools[key])), daemon=True).start()
        pool = _pools[key]
        future: Future[T] = pool.processes.schedule(_run_task, [function, *args], kwargs, timeout=seconds)
        pool.watch(future)
    return future


def result_of(future: Future[T]) -> T:
    from pebble import ProcessExpired

    try:
        return future.result()
    except TimeoutError as error:
        message = _("Reading it took longer than %(limit)d seconds.") % {"limit": error.args[1]}
        raise ParserLimitExceeded(message) from None
    except (ProcessExpired, MemoryError):
        raise ParserLimitExceeded(_("Reading it crashed the parser, or took too much memory.")) from None


@atexit.register
def stop_pools() -> None:
    with _pools_lock:
        while _pools:
            _pools.popitem()[1].stop()


def stop_pools_on_sigterm() -> None:
    """Stop the pools on SIGTERM, which skips `atexit`. The process still dies at once, so its jobs go to another."""

    def end(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        with _pools_lock:
            stop_pools()
            gc.collect()  # A pool's semaphores are given back when it is collected.
            signal.raise_signal(number)

    signal.signal(signal.SIGTERM, end)


def _stop_when_idle(key: tuple[str, int], reference: weakref.ref[_Pool]) -> None:
    """The reference is weak, so that a pool that is stopped meanwhile can be collected."""
    while True:
        with _pools_lock:
            if key not in _pools or _pools[key] is not reference():
                return
            if (seconds := _pools[key].seconds_left()) <= 0:
                _pools.pop(key).stop()
                return
        time.sleep(seconds)


def _prepare_worker(workers: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    os.nice(NICENESS if workers > 1 else 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(GC_THRESHOLD)
    set_up_django()
    if settings.HRAMBA_ANALYSER == "lemmagen":  # classla's models reserve far more than they use.
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY if hard < 0 else min(MAX_MEMORY, hard), hard))


def _run_task(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    try:
        return function(*args, **kwargs)
    finally:
        gc.collect(0)  # One cycle can hold a whole file.


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
