"""The pages of organisations, which share folders."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ingest.access import Role
from perma.links.organisations import add_member, change_organisation, make_organisation, remove_member
from perma.models import Organisation
from portal.citing.forms import OrganisationForm
from portal.common.error_responses import refusals_as_messages, refusals_in_form
from portal.common.permissions import SignedInRequest, requires


@require_POST
@requires(Role.READER)
def create(request: SignedInRequest) -> HttpResponseBase:
    with refusals_as_messages(request):
        return redirect("organisation", make_organisation(request.user, request.POST.get("name", "")).id)
    return redirect("my-links")


@requires(Role.READER)
def organisation(request: SignedInRequest, id: int) -> HttpResponseBase:
    ours = get_object_or_404(Organisation, id=id, members=request.user)
    form = OrganisationForm(request.POST if request.method == "POST" else None, initial=vars(ours))
    if form.is_valid():
        with refusals_in_form(form, "name"):
            change_organisation(ours, **form.cleaned_data)
            return redirect("organisation", id)
    people, top = ours.members.order_by("username"), ours.folders.get(parent=None)
    context = {"organisation": ours, "form": form, "members": people, "top": top}
    return render(request, "citing/organisation.html", context, status=400 if form.errors else 200)


@require_POST
@requires(Role.READER)
def members(request: SignedInRequest, id: int) -> HttpResponseBase:
    ours = Organisation.objects.filter(id=id, members=request.user)
    with refusals_as_messages(request):
        if "remove" in request.POST:
            remove_member(get_object_or_404(ours), request.POST["remove"])
        else:
            add_member(get_object_or_404(ours), request.POST.get("username", ""))
    return redirect("organisation", id) if ours.exists() else redirect("my-links")
