"""The librarians' page of outside collections."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.validators import MaxLengthValidator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from ingest.access import Role
from ingest.archive.collections import ensure_collection, find_collection
from ingest.describe.external.models import Origin
from ingest.describe.external.origins import MAX_SET, oai_origin, queue_for_review, start_harvest
from ingest.warc.urls import typed_url
from portal.common.error_responses import refusals_in_form
from portal.common.permissions import SignedInRequest, requires

ALREADY = {
    True: _("“%(name)s” exists, and everyone sees it. Choose that, or name a new collection."),
    False: _("“%(name)s” exists, and only staff see it. Choose that, or name a new collection."),
}


class RepositoryForm(forms.Form):
    url = forms.CharField(label=_("OAI-PMH address"))
    set = forms.CharField(
        label=_("Set"),
        help_text=_("Leave it empty for all records."),
        required=False,
        validators=[MaxLengthValidator(MAX_SET)],
    )
    collection = forms.CharField(
        label=_("Name of the collection"), help_text=_("A name that no collection has makes a new one.")
    )
    visibility = forms.ChoiceField(
        label=_("Who sees its records"),
        choices=[("staff", _("Only staff, until the collection is published")), ("public", _("Everyone"))],
        initial="staff",
        required=False,
        widget=forms.RadioSelect,
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        given["published"] = given.get("visibility") == "public"
        if "url" in given:
            with refusals_in_form(self, "url"):
                typed_url(given["url"])
        if "collection" in given:
            with refusals_in_form(self, "collection"):
                known = find_collection(given["collection"])
                if known and known.outside and known.published != given["published"]:
                    self.add_error("visibility", ALREADY[known.published] % {"name": known.title})
        return given


@requires(Role.LIBRARIAN)
def origins(request: SignedInRequest) -> HttpResponse:
    form = RepositoryForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        given = form.cleaned_data
        with refusals_in_form(form, "collection"):
            collection = ensure_collection(given["collection"], published=given["published"], outside=True)
            origin = oai_origin(given["url"], collection.name, given["set"])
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
