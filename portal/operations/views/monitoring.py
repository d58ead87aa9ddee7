"""The `/healthz` and `/metrics` endpoints."""

from contextlib import suppress
from ipaddress import ip_address

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from ingest.access import Role, role_of
from ingest.preservation.fixity import damaged_files
from portal.operations import statistics
from portal.operations.health import VITAL_CHECKS, run_checks


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Report which parts are up. Details are left out, because they can name hosts and paths."""
    statuses = {check.name: check.ok for check in run_checks(VITAL_CHECKS)}
    return JsonResponse(statuses, status=200 if all(statuses.values()) else 503)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """Serve Prometheus metrics. They are read from the database, so every web process gives the same figures."""
    if not (_is_internal(request) or role_of(request.user) >= Role.LIBRARIAN):
        raise PermissionDenied(_("This is for the library's staff."))
    registry, totals = CollectorRegistry(), statistics.archive_totals()

    def gauge(name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"hramba_{name}", description, labels, registry=registry)

    for name in ("files", "bytes", "captures", "documents", "sites"):
        gauge(f"archive_{name}", f"The archive's {name}.").set(getattr(totals, name))
    jobs = gauge("jobs", "Jobs by state.", "state")
    for state, count in statistics.jobs_by_state().items():
        jobs.labels(state).set(count)
    changes = gauge("lag_changes", "Changes that derived data has yet to follow.", "follower")
    seconds = gauge("lag_seconds", "The age of the oldest such change.", "follower")
    for lag in statistics.lags():
        changes.labels(lag.consumer).set(lag.changes)
        seconds.labels(lag.consumer).set(lag.seconds)
    gauge("damaged_files", "Files that their latest fixity check found damaged.").set(damaged_files().count())
    up = gauge("up", "Whether a part answers.", "part")
    for check in run_checks(VITAL_CHECKS):
        up.labels(check.name).set(check.ok)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def _is_internal(request: HttpRequest) -> bool:
    """Tell whether the request came directly from a private network, not through the public proxy."""
    with suppress(ValueError):
        return ip_address(request.META.get("REMOTE_ADDR", "")).is_private and "X-Forwarded-For" not in request.headers
    return False
