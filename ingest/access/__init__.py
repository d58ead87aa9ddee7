"""Access rules, and the policy that every page, API and export asks."""

from ingest.access.policy import Policy
from ingest.access.restrictions import Access, AccessDecision, Restriction, RuleTarget
from ingest.access.viewers import ANY_LIBRARIAN, PUBLIC, Role, Viewer, role_of, viewer_for

__all__ = [
    "ANY_LIBRARIAN",
    "PUBLIC",
    "Access",
    "AccessDecision",
    "Policy",
    "Restriction",
    "Role",
    "RuleTarget",
    "Viewer",
    "role_of",
    "viewer_for",
]
