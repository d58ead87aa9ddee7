"""Embedding texts: in this machine's model process if one runs, and else here.

A web process never loads the model. Without the model process it searches by words alone.
"""

import fcntl
import os
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from ingest.bulk import batched
from ingest.exceptions import Refusal, Unavailable
from search.meaning.manifest import Purpose
from search.meaning.model_folder import is_prepared, model_key, prepare
from search.meaning.web_process import may_load_model

if TYPE_CHECKING:
    from search.meaning.encoder import Encoder

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
TEXTS_AT_ONCE = 24
QUERY_SECONDS, BULK_SECONDS, START_SECONDS = 2, 120, 60
PAUSE_SECONDS = 10
"""After a timeout, searches go without the model for this long, so that each does not wait in turn."""

Vectors = NDArray[np.float32]


class _Process:
    paused_until = 0.0
    loading = threading.Lock()
    loaded: "tuple[Path, Encoder] | None" = None


def embed(texts: Sequence[str], purpose: Purpose, *, bulk: bool = False) -> Vectors:
    """Return a vector of unit length for each text, or raise `Refusal`. Only `bulk` work waits for a download."""
    if not texts:
        return np.zeros(0, np.float32)
    if not bulk:
        return _embed(texts, purpose, False)
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    with ThreadPoolExecutor(CORES) as threads:
        parts = list(batched(distinct, TEXTS_AT_ONCE))
        first = _embed(parts[0], purpose, True)  # If the model is out of order, it is asked only once.
        others = [threads.submit(copy_context().run, _embed, part, purpose, True) for part in parts[1:]]
        vectors = dict(zip(distinct, np.concatenate([first, *(part.result() for part in others)]), strict=True))
    return np.array([vectors[text] for text in texts])


def port_file() -> Path:
    """Return the file that the model process keeps locked, and in which it writes its port once it is ready."""
    return Path(settings.HRAMBA_HOME) / "locks" / f"embedder-{model_key()}@{socket.gethostname()}"


def token() -> str:
    return salted_hmac("embedder", model_key(), algorithm="sha256").hexdigest()


def running_port() -> int | None:
    """Return the model process's port: 0 while it starts, and None if there is none."""
    try:
        with port_file().open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read() or 0)
    except FileNotFoundError:
        pass
    return None


def _embed(texts: Sequence[str], purpose: Purpose, is_bulk: bool) -> Vectors:
    if may_load_model() and (is_bulk or is_prepared()):
        folder, deadline = prepare(), time.monotonic() + START_SECONDS
        while (port := running_port()) == 0 and time.monotonic() < deadline:
            time.sleep(0.1)
        if port is None:
            return _loaded(folder).encode(texts, purpose)
        _Process.loaded = None
    if (port := running_port()) and (is_bulk or time.monotonic() >= _Process.paused_until):
        return _ask(port, texts, purpose, is_bulk)
    raise _no_answer()


def _loaded(folder: Path) -> "Encoder":
    from search.meaning.encoder import Encoder

    with _Process.loading:
        if not (loaded := _Process.loaded) or loaded[0] != folder:
            _Process.loaded = loaded = folder, Encoder(folder, CORES)
        return loaded[1]


def _ask(port: int, texts: Sequence[str], purpose: Purpose, is_bulk: bool) -> Vectors:
    connection = HTTPConnection("127.0.0.1", port, timeout=BULK_SECONDS if is_bulk else QUERY_SECONDS)
    try:
        connection.request("POST", "/", msgspec.json.encode((texts, purpose, is_bulk)), {"Authorization": token()})
        response = connection.getresponse()
        if response.status == HTTPStatus.OK:
            return np.frombuffer(response.read(), np.float32).reshape(len(texts), -1)
    except TimeoutError:
        _Process.paused_until = time.monotonic() + PAUSE_SECONDS
    except (OSError, HTTPException):
        pass
    finally:
        connection.close()
    raise _no_answer()


def _no_answer() -> Refusal:
    return Unavailable(_("The embedding model does not answer, so search goes by words alone."))
