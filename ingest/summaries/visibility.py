"""Visibility: all that decides who may see a capture in a list, as a short text by which captures are counted."""

import hashlib
from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache

from ingest.access import Policy
from ingest.access.stored_rules import Audience


@dataclass(frozen=True, slots=True)
class Visibility:
    collection_ids: frozenset[int]
    owner_id: int | None
    barriers: frozenset[frozenset[str]]
    """For each rule that closes the capture, the audiences that have an exception to it, by `audience_code`."""
    is_item: bool
    """It is an external item's, and not a capture's."""

    @property
    def is_shut(self) -> bool:
        """Whether it is closed to everybody."""
        return frozenset() in self.barriers

    def is_listed(self, policy: Policy, audience_codes: Set[str]) -> bool:
        return (
            self.owner_id in (None, policy.viewer.user_id)
            and not (policy.unpublished and policy.unpublished >= self.collection_ids)
            and not any(barrier.isdisjoint(audience_codes) for barrier in self.barriers)
        )


@lru_cache(maxsize=4096)
def text_of(visibility: Visibility) -> str:
    """Write a visibility without spaces. That of an open capture is only its collections' ids, such as `3,14`."""
    parts = (
        ",".join(map(str, sorted(visibility.collection_ids))) or "0",
        str(visibility.owner_id or ""),
        ",".join(sorted("|".join(sorted(barrier)) or "-" for barrier in visibility.barriers)),
        "item" if visibility.is_item else "",
    )
    return ";".join(parts).rstrip(";")


@lru_cache(maxsize=16_384)
def visibility_of(text: str) -> Visibility:
    collections, owner, barriers, item = f"{text};;;".split(";")[:4]
    return Visibility(
        frozenset(map(int, collections.split(","))) - {0},
        int(owner) if owner else None,
        frozenset(frozenset(barrier.split("|")) - {"-"} for barrier in barriers.split(",") if barrier),
        bool(item),
    )


@lru_cache(maxsize=16_384)
def digest_of(visibilities: str) -> int:
    return int.from_bytes(hashlib.sha256(visibilities.encode()).digest()[:8], signed=True)


def audience_code(audience: Audience) -> str:
    return hashlib.sha256(" ".join(audience).encode()).hexdigest()[:12]
