"""Tracked values as a table, a chart and CSV, and the pages for capture schedules."""

from collections.abc import Sequence

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.describe.extraction import saved_templates
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.extraction.templates import ValueType
from ingest.describe.extraction.tracked_values import (
    CAPTURES_IN_A_CHART,
    TrackedRow,
    columns_of,
    rows_of,
    table_of,
    time_series_of,
    tracked_captures,
)
from ingest.jobs.outbox import pending
from ingest.pipeline.enrichment.registry import CONSUMER as ENRICHMENT
from portal.common import charts
from portal.common.downloads import csv_download
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest, SignedInRequest, requires
from portal.extraction.forms import ScheduleForm
from portal.extraction.models import Schedule
from portal.extraction.schedules import collections_for, end_schedule, schedule_captures
from portal.extraction.views.templates import saved_or_404
from portal.replay.paths import archive_path

CAPTURES_IN_A_PAGE = 20
LINES, BARS = 6, 12


def tracked(request: PortalRequest) -> HttpResponse:
    readable = request.policy.documents(readable=True).filter(id=OuterRef("document_id"))
    stored = StoredExtraction.objects.filter(Exists(readable), template__gt="")
    counts = stored.values("template").annotate(pages=Count("document__resource", distinct=True)).order_by("template")
    page, templates = page_of(request, counts), saved_templates.templates_in_force()
    rows = [(row, columns_of(templates[row["template"]])) for row in page if row["template"] in templates]
    return render(request, "extraction/tracked.html", {"page": page, "rows": rows})


def tracked_values(request: PortalRequest, name: str) -> HttpResponseBase:
    columns = columns_of(saved_templates.templates_in_force()[saved_or_404(name).name])
    address, words = request.GET.get("url", ""), request.GET.get("q", "")[:200]
    captures = tracked_captures(name, request.policy, address)
    if breached := "breaches" in request.GET:
        captures = captures.filter(document__findings__breaches__gt=0)
    if request.GET.get("format") == "csv":
        return csv_download(f"{name}.csv", *table_of(columns, rows_of(captures.iterator(), words)))
    numeric = [column for column, value_type in columns.items() if value_type in (ValueType.NUMBER, ValueType.MONEY)]
    recent = list(rows_of(captures[:CAPTURES_IN_A_CHART], words)) if words or numeric else []
    # A word filter searches only the captures read for the chart, and pages the result by row.
    page = page_of(request, recent) if words else page_of(request, captures, CAPTURES_IN_A_PAGE)
    charted = request.GET["value"] if request.GET.get("value") in numeric else next(iter(numeric), "")
    context = {
        "name": name,
        "columns": [(column, column in numeric) for column in columns],
        "page": page,
        "rows": [
            (row, archive_path(row.timestamp, row.url), [(row.cells.get(key), key in numeric) for key in columns])
            for row in (page if words else rows_of(page))
        ],
        "address": address,
        "words": words,
        "breached": breached,
        "numeric": numeric,
        "charted": charted,
        "sampled": CAPTURES_IN_A_CHART if recent and captures[CAPTURES_IN_A_CHART:].exists() else 0,
        "waiting": pending(ENRICHMENT).exists(),
    }
    return render(request, "extraction/values.html", context | _chart(recent, charted))


def _chart(rows: Sequence[TrackedRow], column: str) -> dict[str, object]:
    """Return a chart of a numeric column: lines over time, or bars if each series has one point."""
    all_series, currency = time_series_of(rows, column)
    if not all_series:
        return {}
    if len(all_series[0].points) == 1:
        highest = sorted(all_series, key=lambda line: -line.points[0][1])[:BARS]
        points = [
            charts.Point(line.label, float(number), archive_path(row.timestamp, row.url))
            for line in highest
            for row, number in line.points
        ]
        chart = charts.bars(capfirst(column), points, unit=currency)
        return {"chart": chart, "shown": len(points), "things": len(all_series)}
    changing = [line for line in all_series if len(line.points) > 1][:LINES]
    by_day = all(len({row.time.date() for row, _number in line.points}) == len(line.points) for line in changing)
    form = "%Y-%m-%d" if by_day else "%Y-%m-%d %H:%M:%S"

    def point(row: TrackedRow, value: float) -> charts.Point:
        return charts.Point(row.time.strftime(form), value, archive_path(row.timestamp, row.url), row.time.timestamp())

    series = [
        charts.Series(line.label[:80], [point(row, float(number)) for row, number in line.points]) for line in changing
    ]
    chart = charts.lines(capfirst(column), series, unit=currency)
    return {"chart": chart, "shown": len(series), "things": len(all_series), "over_time": True}


@requires(Role.LIBRARIAN)
def schedules(request: SignedInRequest) -> HttpResponse:
    form = ScheduleForm(request.POST or None, initial={"address": request.GET.get("url", "")})
    if form.is_valid():
        with refusals_in_form(form):
            schedule = schedule_captures(form.cleaned_data["address"], form.cleaned_data["hours"], request.user)
            messages.success(request, _("%s will be captured now, and then on its schedule.") % schedule.url)
            if names := collections_for(schedule):
                messages.info(request, _("Its snapshots are as open or closed as: %s.") % ", ".join(names))
            return redirect("schedules")
    page = page_of(request, Schedule.objects.select_related("owner", "link").order_by("url"))
    context = {"form": form, "page": page}
    return render(request, "extraction/schedules.html", context, status=400 if form.errors else 200)


@requires(Role.LIBRARIAN)
@require_POST
def end(request: SignedInRequest, id: int) -> HttpResponse:
    for schedule in Schedule.objects.filter(id=id):  # Another tab may have ended it.
        end_schedule(schedule, by=request.user.username)
    messages.success(request, _("The schedule has ended. Its captures stay in the archive."))
    return redirect("schedules")
