"""The pages of access rules, their log and readers' reports."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.access.rules import add_rule, put_in_force, remove_rule
from ingest.archive.models import LogEntry, Rule
from portal.access.forms import OutcomeForm, ReportForm, RuleForm
from portal.access.labels import ACTIONS
from portal.access.models import Report
from portal.access.outcomes import RuleOutcome
from portal.access.reports import close_report, inbox, report_capture
from portal.accounts.rate_limits import client_key
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest, SignedInRequest, requires
from portal.replay.paths import archive_path, replay_path


@requires(Role.LIBRARIAN)
def rules(request: SignedInRequest) -> HttpResponse:
    wanted = request.GET.get("q", "").strip()
    found = Rule.objects.filter(Q(target__icontains=wanted) | Q(reason__icontains=wanted)).order_by("-id")
    return render(request, "access/rules.html", {"page": page_of(request, found), "wanted": wanted})


@requires(Role.LIBRARIAN)
def new_rule(request: SignedInRequest) -> HttpResponse:
    form, by = RuleForm(request.POST or None, initial=request.GET.dict()), request.user.username
    if form.is_valid() and form.is_ready:
        with refusals_in_form(form):
            change = put_in_force(form.rule, keep=form.kept_ids, by=by)
            for capture_id in form.identical_ids:
                add_rule(Rule.Scope.CAPTURE, capture_id, form.rule.effect, by=by, **form.terms)
            _tell(request, RuleOutcome.of(change), len(form.identical_ids))
            return redirect("rules")
    return render(request, "access/new_rule.html", {"form": form}, status=400 if form.errors else 200)


def _tell(request: SignedInRequest, outcome: RuleOutcome, identical: int) -> None:
    if outcome.confirmation:
        messages.success(request, outcome.confirmation)
    if identical:
        messages.success(request, _("Identical captures closed too: %(count)d.") % {"count": identical})
    for warning in outcome.warnings:
        messages.warning(request, warning)


@requires(Role.LIBRARIAN)
@require_POST
def lift_rule(request: SignedInRequest, id: int) -> HttpResponse:
    rule = Rule.objects.filter(id=id).first()
    if rule is None:
        messages.warning(request, _("That rule is no longer there. The log says who lifted it."))
        return redirect("rules")
    remove_rule(rule, by=request.user.username)
    messages.success(request, _("The rule is lifted. The log keeps what it said."))
    return redirect("rules")


@requires(Role.LIBRARIAN)
def log(request: SignedInRequest) -> HttpResponse:
    page = page_of(request, LogEntry.objects.order_by("-id"))
    rows = [(entry, ACTIONS.get(entry.action, entry.action), list(entry.details.items())) for entry in page]
    return render(request, "access/log.html", {"page": page, "rows": rows})


def report(request: PortalRequest, id: str) -> HttpResponse:
    capture = get_object_or_404(request.policy.captures(), id=id)
    form = ReportForm(request.POST or None)
    if form.is_valid():
        with refusals_in_form(form):
            report_capture(capture, client_key(request), **form.cleaned_data)
            messages.success(request, _("Thank you. The library's staff will look at the page."))
            return redirect("home")
    context = {"form": form, "capture": capture, "link": replay_path(capture)}
    return render(request, "access/report.html", context, status=400 if form.errors else 200)


@requires(Role.LIBRARIAN)
def reports(request: SignedInRequest) -> HttpResponse:
    closed = "closed" in request.GET
    page = page_of(request, inbox(closed=closed))
    form = OutcomeForm(None, current={"outcome": ""}, auto_id=False)
    rows = [(report, archive_path(report.timestamp, report.url)) for report in page]
    return render(request, "access/reports.html", {"page": page, "rows": rows, "closed": closed, "form": form})


@requires(Role.LIBRARIAN)
@require_POST
def close(request: SignedInRequest, id: int) -> HttpResponse:
    found = get_object_or_404(Report, id=id)
    form = OutcomeForm(request.POST, current={"outcome": found.outcome})
    if form.is_valid():
        with refusals_in_form(form, "outcome"):
            close_report(found, form.cleaned_data["outcome"], by=request.user.username, replacing=found.outcome)
            messages.success(request, _("The report is closed."))
            return redirect("reports")
    return render(request, "access/close_report.html", {"form": form, "report": found}, status=400)
