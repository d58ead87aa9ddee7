"""The result of a health check."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class HealthCheck:
    name: str
    ok: bool
    detail: str
    """What was found. For a fault, also how to mend it."""
    optional: bool = False
    """The archive works without this component, so its absence is not a fault."""
