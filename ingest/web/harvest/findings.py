"""What a domain was found to be, and why."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ingest.web.failures import Cause


class State(TextChoices):
    LIVE = "live", pgettext_lazy("domain", "live")
    PARKED = "parked", pgettext_lazy("domain", "parked")
    REDIRECT = "redirect", pgettext_lazy("domain", "redirect")
    ERROR = "error", pgettext_lazy("domain", "error")
    UNREACHABLE = "unreachable", pgettext_lazy("domain", "unreachable")


CAUSES = {
    "answers": (State.LIVE, _("Its home page answers.")),
    "inner_pages": (State.LIVE, _("Other addresses answer; its home page was not captured.")),
    "robots": (State.LIVE, _("Its robots.txt forbids fetching the home page.")),
    "wording": (State.PARKED, _("Its home page says “%(detail)s”.")),
    "empty": (State.PARKED, _("Its home page is empty.")),
    "lookalike": (State.PARKED, _("Domains with nearly the same lone page: %(detail)s.")),
    "broker": (State.PARKED, _("It leads to a domain broker, %(detail)s.")),
    "moved": (State.REDIRECT, _("It leads to %(detail)s")),
    "status": (State.ERROR, _("It answers with status %(detail)s.")),
    "robots_status": (State.ERROR, _("Its robots.txt answers with status %(detail)s, which forbids fetching.")),
    "bad_redirect": (State.ERROR, _("It redirects to something that is not a web address.")),
    Cause.REDIRECTS: (State.ERROR, _("It redirects without end.")),
    Cause.CERTIFICATE: (State.ERROR, _("Its certificate cannot be trusted.")),
    Cause.BAD_ANSWER: (State.ERROR, _("It does not answer as a web server does.")),
    Cause.NAME_NOT_FOUND: (State.UNREACHABLE, _("Its name was not found.")),
    Cause.NO_CONNECTION: (State.UNREACHABLE, _("It takes no connection.")),
    Cause.TIMEOUT: (State.UNREACHABLE, _("It did not answer in time.")),
    Cause.NOT_PUBLIC: (State.UNREACHABLE, _("It is not a public address, so the archive may not fetch from it.")),
}


@dataclass(frozen=True, slots=True)
class Verdict:
    cause: str
    """A key of `CAUSES`. It is stored in place of the sentence, which each reader gets in their own language."""
    detail: str = ""

    @property
    def state(self) -> State:
        return CAUSES[self.cause][0]

    @property
    def reason(self) -> str:
        return str(CAUSES[self.cause][1]) % {"detail": self.detail}


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    home: str = ""
    """The address at which the home page answered."""
    pages: int = 0
    subdomains: tuple[str, ...] = ()
    sketch: bytes = b""
    """That of the home page's text, if the domain has no other page."""
