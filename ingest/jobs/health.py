"""What a part says when it is asked whether it works."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class HealthCheck:
    name: str
    ok: bool
    detail: str
    """What was found. For a fault, also how to mend it."""
    optional: bool = False
    """The archive works without this part, so its absence is a remark and not a fault."""
