"""The latest rewritten forms of large pages and stylesheets, in a process's memory.

Nothing in it can be stale or leak. A form is found only by the bytes that it was made from, which the viewer must
first be allowed to read. What the rewriting asked of the archive is asked again at each use.
"""

import hashlib
import pickle
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar

from django.utils.translation import get_language

from perma.replay.html_rewriter import Held

T = TypeVar("T")

MIN_BODY = 50_000
"""A smaller body is rewritten in a few milliseconds."""
MAX_BYTES = 16 << 20
MAX_ENTRIES = 500

_entries: OrderedDict[Hashable, bytes] = OrderedDict()
_lock = threading.Lock()


def cached(body: bytes, options: Hashable, rewrite: Callable[[Held], T], held: Held = set) -> T:
    """Return `rewrite(held)`, which may depend only on the body, the options, the language and what `held` says."""
    if len(body) < MIN_BODY:
        return rewrite(held)
    key = (hashlib.sha256(body).digest(), options, get_language())
    result: T
    answers: list[tuple[set[str], set[str]]]
    if packed := _recall(key):
        result, answers = pickle.loads(zlib.decompress(packed))
        if all(held(urls) == found for urls, found in answers):
            return result
    answers = []

    def noting(urls: set[str]) -> set[str]:
        answers.append((urls, found := held(urls)))
        return found

    result = rewrite(noting)
    _keep(key, zlib.compress(pickle.dumps((result, answers)), 1))
    return result


def _recall(key: Hashable) -> bytes | None:
    with _lock:
        if key in _entries:
            _entries.move_to_end(key)
        return _entries.get(key)


def _keep(key: Hashable, packed: bytes) -> None:
    with _lock:
        _entries[key] = packed
        size = sum(map(len, _entries.values()))
        while size > MAX_BYTES or len(_entries) > MAX_ENTRIES:
            size -= len(_entries.popitem(last=False)[1])
