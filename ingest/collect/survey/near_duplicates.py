"""Finds near-identical pages among many, by MinHash over pairs of words."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ingest.warc.urls import readable_host

HASHES = 64
BAND_BYTES = 16
ALIKE = 0.7
FEWEST_WORDS = 6
"""Pages with fewer are the shells of scripted sites, which look alike and are live."""
MOST_WORDS = 1_000


def sketch_of(text: str, domain: str) -> bytes:
    """The same for pages that differ only in the domain's name. Empty for a text too short or long to be a template."""
    host = domain.partition(":")[0]
    names = "|".join(map(re.escape, (domain, host, readable_host(host))))
    words = re.findall(r"\w+", re.sub(rf"(www\.)?({names})", " ", text.lower()))
    if not FEWEST_WORDS <= len(words) <= MOST_WORDS:
        return b""
    hashes = b"".join(hashlib.shake_128(" ".join(pair).encode()).digest(4 * HASHES) for pair in pairwise(words))
    return bytes(np.frombuffer(hashes, "<u4").reshape(-1, HASHES).min(axis=0).tobytes())


def are_alike(one: bytes, other: bytes) -> bool:
    return bool(one and other and (np.frombuffer(one, "<u4") == np.frombuffer(other, "<u4")).mean() >= ALIKE)


def groups_of(sketches: Mapping[str, bytes]) -> list[list[str]]:
    """The names in groups of alike pages. A page is compared only with those that share a band of its sketch."""
    groups: dict[str, list[str]] = defaultdict(list)
    leaders: dict[tuple[int, bytes], str] = {}
    for name, sketch in sorted(sketches.items()):
        bands = [(at, sketch[at : at + BAND_BYTES]) for at in range(0, len(sketch), BAND_BYTES)]
        near = (leaders[band] for band in bands if band in leaders)
        leader = next((one for one in near if are_alike(sketch, sketches[one])), name)
        groups[leader].append(name)
        for band in bands:
            leaders.setdefault(band, leader)
    return list(groups.values())
