"""What a domain was found to be, and why."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ingest.collect.fetch.exceptions import FailureCause


class DomainState(TextChoices):
    LIVE = "live", pgettext_lazy("domain", "live")
    PARKED = "parked", pgettext_lazy("domain", "parked")
    REDIRECT = "redirect", pgettext_lazy("domain", "redirect")
    ERROR = "error", pgettext_lazy("domain", "error")
    UNREACHABLE = "unreachable", pgettext_lazy("domain", "unreachable")


CAUSES = {
    "answers": (DomainState.LIVE, _("Its home page answers.")),
    "inner_pages": (DomainState.LIVE, _("Other addresses answer; its home page was not captured.")),
    "robots": (DomainState.LIVE, _("Its robots.txt forbids fetching the home page.")),
    "wording": (DomainState.PARKED, _("Its home page says “%(detail)s”.")),
    "empty": (DomainState.PARKED, _("Its home page is empty.")),
    "lookalike": (DomainState.PARKED, _("Domains with nearly the same lone page: %(detail)s.")),
    "broker": (DomainState.PARKED, _("It leads to a domain broker, %(detail)s.")),
    "moved": (DomainState.REDIRECT, _("It leads to %(detail)s")),
    "status": (DomainState.ERROR, _("It answers with status %(detail)s.")),
    "robots_status": (DomainState.ERROR, _("Its robots.txt answers with status %(detail)s, which forbids fetching.")),
    "bad_redirect": (DomainState.ERROR, _("It redirects to something that is not a web address.")),
    FailureCause.REDIRECTS: (DomainState.ERROR, _("It redirects without end.")),
    FailureCause.CERTIFICATE: (DomainState.ERROR, _("Its certificate cannot be trusted.")),
    FailureCause.BAD_ANSWER: (DomainState.ERROR, _("It does not answer as a web server does.")),
    FailureCause.NAME_NOT_FOUND: (DomainState.UNREACHABLE, _("Its name was not found.")),
    FailureCause.NO_CONNECTION: (DomainState.UNREACHABLE, _("It takes no connection.")),
    FailureCause.OUTAGE: (DomainState.UNREACHABLE, _("The network or a name server failed on the way to it.")),
    FailureCause.TIMEOUT: (DomainState.UNREACHABLE, _("It did not answer in time.")),
    FailureCause.NOT_PUBLIC: (
        DomainState.UNREACHABLE,
        _("It is not a public address, so the archive may not fetch from it."),
    ),
}


@dataclass(frozen=True, slots=True)
class Verdict:
    cause: str
    """A key of `CAUSES`. The key is stored, not the sentence, so that each reader gets their own language."""
    detail: str = ""

    @property
    def state(self) -> DomainState:
        return CAUSES[self.cause][0]

    @property
    def reason(self) -> str:
        return str(CAUSES[self.cause][1]) % {"detail": self.detail}


@dataclass(frozen=True, slots=True)
class DomainFinding:
    verdict: Verdict
    home: str = ""
    """The address at which the home page answered."""
    pages: int = 0
    subdomains: tuple[str, ...] = ()
    sketch: bytes = b""
    """The MinHash of the home page's text, if the domain has no other page."""
