"""The pages of organisations, which share folders."""

from django.forms import Form
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ingest.access import Role
from perma.links import organisations
from perma.models import Organisation
from portal.citing.forms import MemberForm, NewOrganisationForm, OrganisationForm
from portal.citing.views.my_links import links_page
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.permissions import SignedInRequest, requires


@require_POST
@requires(Role.READER)
def create(request: SignedInRequest) -> HttpResponseBase:
    form = NewOrganisationForm(request.POST, auto_id="organisation-%s")
    if form.is_valid():
        with refusals_in_form(form, "name"):
            return redirect("organisation", organisations.make_organisation(request.user, form.cleaned_data["name"]).id)
    return links_page(request, None, organisation_form=form)


@requires(Role.READER)
def organisation(request: SignedInRequest, id: int) -> HttpResponseBase:
    ours = get_object_or_404(Organisation, id=id, members=request.user)
    form = _settings_form(ours, request.POST or None)
    if form.is_valid():
        with refusals_in_form(form, "name"):
            organisations.require_owner(request.user, ours)
            organisations.change_organisation(ours, **form.changes)
            return redirect("organisation", id)
    return _page(request, ours, form, MemberForm())


@require_POST
@requires(Role.READER)
def members(request: SignedInRequest, id: int) -> HttpResponseBase:
    """Add a member, or do to one what the pressed button names: `remove`, `promote` or `demote`."""
    rows = Organisation.objects.filter(id=id, members=request.user)
    ours = get_object_or_404(rows)
    action = next((name for name in ("remove", "promote", "demote") if name in request.POST), None)
    if action is None:
        return _add_member(request, ours)
    with refusals_as_messages(request):
        if (action, request.POST[action]) != ("remove", request.user.get_username()):
            organisations.require_owner(request.user, ours)
        if action == "remove":
            organisations.remove_member(ours, request.POST[action])
        else:
            organisations.set_owner(ours, request.POST[action], owns=action == "promote")
    return redirect("organisation", id) if rows.exists() else redirect("my-links")


def _add_member(request: SignedInRequest, ours: Organisation) -> HttpResponseBase:
    form = MemberForm(request.POST)
    if form.is_valid():
        with refusals_in_form(form, "username"):
            organisations.require_owner(request.user, ours)
            organisations.add_member(ours, form.cleaned_data["username"])
            return redirect("organisation", ours.id)
    return _page(request, ours, _settings_form(ours, None), form)


def _settings_form(ours: Organisation, data: QueryDict | None) -> OrganisationForm:
    return OrganisationForm(data, current={"name": ours.name, "default_to_private": ours.default_to_private})


def _page(request: SignedInRequest, ours: Organisation, form: Form, member_form: Form) -> HttpResponseBase:
    context = {
        "organisation": ours,
        "form": form,
        "member_form": member_form,
        "members": ours.members.order_by("username"),
        "owners": organisations.owners_of(ours),
        "top": ours.folders.get(parent=None),
    }
    return render(
        request, "citing/organisation.html", context, status=400 if form.errors or member_form.errors else 200
    )
