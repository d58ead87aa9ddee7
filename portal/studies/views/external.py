"""The librarians' page of outside collections."""

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.describe.external.models import Origin
from ingest.describe.external.origins import oai_origin, queue_for_review, start_harvest
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import SignedInRequest, requires


class RepositoryForm(forms.Form):
    url = forms.CharField(label=_("OAI-PMH address"))
    collection = forms.CharField(label=_("Name of the collection"))
    set = forms.CharField(label=_("Set"), help_text=_("Leave it empty for all records."), required=False)


@requires(Role.LIBRARIAN)
def origins(request: SignedInRequest) -> HttpResponse:
    form = RepositoryForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_in_form(form):
            origin = oai_origin(form.cleaned_data["url"], form.cleaned_data["collection"], form.cleaned_data["set"])
            return redirect("job", start_harvest(origin, request.user).id)
    listed = Origin.objects.filter(collection__in=request.policy.collections()).select_related("collection")
    context = {"form": form, "origins": listed.annotate(size=Count("items")).order_by("collection__name", "id")}
    return render(request, "studies/outside.html", context, status=400 if form.errors else 200)


@require_POST
@requires(Role.LIBRARIAN)
def act(request: SignedInRequest, name: str) -> HttpResponse:
    collection = get_object_or_404(request.policy.collections(), name=name, outside=True)
    if "review" in request.POST:
        added = queue_for_review(collection)
        messages.success(request, _("Items added to the review queue: %(count)d.") % {"count": added})
        return redirect("outside")
    jobs = [start_harvest(origin, request.user) for origin in collection.origins.filter(kind=Origin.Kind.OAI)]
    return redirect("job", jobs[0].id) if jobs else redirect("outside")
