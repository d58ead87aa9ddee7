"""What a check found, in the reader's words."""

import hashlib
from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _

from perma.models import SourceCheck

MAX_PASSAGES = 12


class Cause(models.TextChoices):
    """Why a source is gone, or could not be checked."""

    NOT_FOUND = "not_found", _("The site has no such page any more.")
    NO_SERVER = "no_server", _("No server answers at this address.")
    NO_ANSWER = "no_answer", _("The site gave no usable answer.")
    ERROR = "error", _("The site answered with an error.")
    WALL = "wall", _("The site showed a check for robots, or asked for consent, a sign-in or payment.")
    SCRIPTS = "scripts", _("Scripts build the page, and no browser could read it.")
    NOT_ALLOWED = "not_allowed", _("The archive may not fetch this address.")
    UNREADABLE = "unreadable", _("The live page or its copy could not be read.")


class QuoteState(models.TextChoices):
    STANDS = "stands", _("The quotation still stands.")
    LOST = "lost", _("The quotation is no longer on the live page.")
    NOT_IN_COPY = "not_in_copy", _("The quotation is neither on the live page nor in the copy.")


def quote_digest(quote: str) -> str:
    return hashlib.sha256(quote.encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class ReportedCheck:
    """A link's check, as one entry with its quotation reports it."""

    found: SourceCheck
    quote: str

    @property
    def quote_state(self) -> QuoteState | None:
        """None if the entry has no quotation, or if it was not checked."""
        state = self.found.quotes.get(quote_digest(self.quote))
        return QuoteState(state) if state else None

    @property
    def is_cut(self) -> bool:
        return len(self.found.difference) >= MAX_PASSAGES

    @property
    def explanation(self) -> str:
        status = f" (HTTP {self.found.http_status})" if (self.found.http_status or 0) >= 400 else ""
        return f"{Cause(self.found.cause).label}{status}" if self.found.cause else ""
