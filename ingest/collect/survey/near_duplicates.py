"""Near-duplicate detection among many pages, by MinHash over pairs of words."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ingest.warc.urls import readable_host

HASHES = 64
BAND_BYTES = 16
MIN_SIMILARITY = 0.7
MIN_WORDS = 6
"""A page with fewer words is the shell of a scripted site. Such pages look alike, but are live."""
MAX_WORDS = 1_000


def sketch_of(text: str, domain: str) -> bytes:
    """Return a text's MinHash, ignoring the domain's name. Empty if it is too short or long for a placeholder."""
    host = domain.partition(":")[0]
    names = "|".join(map(re.escape, (domain, host, readable_host(host))))
    words = re.findall(r"\w+", re.sub(rf"(www\.)?({names})", " ", text.lower()))
    if not MIN_WORDS <= len(words) <= MAX_WORDS:
        return b""
    hashes = b"".join(hashlib.shake_128(" ".join(pair).encode()).digest(4 * HASHES) for pair in pairwise(words))
    return bytes(np.frombuffer(hashes, "<u4").reshape(-1, HASHES).min(axis=0).tobytes())


def are_alike(left: bytes, right: bytes) -> bool:
    return bool(left and right and (np.frombuffer(left, "<u4") == np.frombuffer(right, "<u4")).mean() >= MIN_SIMILARITY)


def groups_of(sketches: Mapping[str, bytes]) -> list[list[str]]:
    """Group the names whose sketches are alike. Only sketches that share a band are compared."""
    groups: dict[str, list[str]] = defaultdict(list)
    leaders: dict[tuple[int, bytes], str] = {}
    for name, sketch in sorted(sketches.items()):
        bands = [(at, sketch[at : at + BAND_BYTES]) for at in range(0, len(sketch), BAND_BYTES)]
        near = (leaders[band] for band in bands if band in leaders)
        leader = next((candidate for candidate in near if are_alike(sketch, sketches[candidate])), name)
        groups[leader].append(name)
        for band in bands:
            leaders.setdefault(band, leader)
    return list(groups.values())
