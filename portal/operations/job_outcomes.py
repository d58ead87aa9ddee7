"""What a job achieved and what it did not, in the reader's language."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.access import Role, role_of
from ingest.archive.models import Collection
from ingest.collect.survey.models import DomainVisit
from ingest.collect.survey.seed_lists import SkippedLine
from ingest.collect.survey.verdicts import CAUSES, DomainState
from ingest.jobs.models import Job
from portal.common.collection_fields import with_visibility

FAULTS_SHOWN = 200
FAULT_KEYS = ("errors", "failed", "damaged", "unindexed", "missed")
"""The keys of a job's result that tell of work that was not done, or of damage."""
COUNTS = {
    "files": gettext_lazy("New files"),
    "captures": gettext_lazy("Captures"),
    "documents": gettext_lazy("Documents"),
    "records": gettext_lazy("Records"),
    "added": gettext_lazy("Added"),
    "changed": gettext_lazy("Changed"),
    "unchanged": gettext_lazy("Unchanged"),
    "deleted": gettext_lazy("Deleted"),
    "failed": gettext_lazy("Failed"),
    "checked": gettext_lazy("files checked"),
    "damaged": gettext_lazy("files damaged"),
    "domains": gettext_lazy("Domains"),
    "pages": gettext_lazy("Pages"),
}
CRASH = re.compile(r"\w+: ")
"""An unexpected error is stored after the name of its class."""


@dataclass(slots=True)
class JobOutcome:
    counts: list[tuple[Any, int]]
    notes: list[str] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    """What was left out, and why."""
    more_faults: int = 0


def result_of(job: Job) -> dict[str, Any]:
    return job.result if isinstance(job.result, dict) else {}


def has_faults(job: Job) -> bool:
    """Tell whether a job that ran to its end left something undone, or found damage."""
    result = result_of(job)
    return any(result.get(key) for key in FAULT_KEYS) or result.get("state") == "failed"


def error_for(job: Job, user: User) -> str:
    """Return a job's error. The cause of an outage or a crash can name hosts and paths, so only staff get it."""
    is_internal = job.error and (not job.finished or CRASH.match(job.error))
    if is_internal and role_of(user) < Role.LIBRARIAN:
        return _("A part of the archive is not answering. The fault is ours, and it has been logged.")
    return job.error


def outcome_of(job: Job) -> JobOutcome:
    result = result_of(job)
    outcome = JobOutcome([(label, result[name]) for name, label in COUNTS.items() if type(result.get(name)) is int])
    errors = result.get("errors", [])
    outcome.faults = [_fault(job, error) for error in errors[:FAULTS_SHOWN]]
    outcome.more_faults = len(errors) - len(outcome.faults)
    name = result.get("collection") or job.arguments.get("intake", {}).get("collection")
    if name and (collection := Collection.objects.filter(name=name).first()):
        outcome.notes.append(_("Collection: %(collection)s.") % {"collection": with_visibility(collection)})
    if job.kind == "ingest" and result.get("files") == 0 and not errors:
        outcome.notes.append(_("The archive already had this content. Its stored copy is sound."))
    if job.kind == "harvest":
        _add_harvest(job, outcome)
    return outcome


def _fault(job: Job, error: dict[str, Any]) -> tuple[str, str]:
    # A job without an owner ran in English, and its fixed messages can still be translated.
    message = _(error["message"])
    if "file" not in error:
        return error.get("item", ""), message
    name = Path(error["file"]).name if job.arguments.get("uploaded") else error["file"]
    return f"{name} · {_('Offset')} {error['offset']}" if error["offset"] else name, message


def _add_harvest(job: Job, outcome: JobOutcome) -> None:
    result = result_of(job)
    outcome.counts += [(DomainState(state).label, count) for state, count in result.get("states", {}).items() if count]
    skipped = [SkippedLine(*line) for line in job.arguments.get("skipped", [])]
    outcome.notes += [line.message for line in skipped if line.is_title]
    outcome.faults += [("", line.message) for line in skipped if not line.is_title]
    outcome.more_faults += job.arguments.get("more_skipped", 0)
    if result:
        causes = [cause for cause, (state, _reason) in CAUSES.items() if state != DomainState.LIVE or cause == "robots"]
        empty = DomainVisit.objects.filter(harvest=job.arguments["harvest_id"], cause__in=causes, pages=0)
        shown = list(empty.defer("sketch").order_by("id")[:FAULTS_SHOWN])
        outcome.faults += [(str(visit.as_json()["domain"]), visit.verdict.reason) for visit in shown]
        outcome.more_faults += empty.count() - len(shown)
