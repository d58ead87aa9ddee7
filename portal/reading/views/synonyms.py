"""The pages on which librarians keep the list of synonyms and former names."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.access import Role
from ingest.text.words import fold
from portal.common.edit_forms import EditForm
from portal.common.error_responses import refusals_in_form
from portal.common.fields import LongText
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from search.models import SynonymGroup
from search.results.synonyms import add_groups, change_group

MAX_TYPED, MAX_LINE = 500_000, 2_000


class NewGroupsForm(forms.Form):
    groups = LongText(
        label=gettext_lazy("New groups"),
        help_text=gettext_lazy("One on each line, with = between its names: Maribor = Marburg an der Drau"),
        max_length=MAX_TYPED,
    )


class GroupForm(EditForm):
    names = forms.CharField(label=gettext_lazy("Names"), max_length=MAX_LINE)


@requires(Role.LIBRARIAN)
def synonyms(request: SignedInRequest) -> HttpResponse:
    form, wanted = NewGroupsForm(request.POST or None), request.GET.get("q", "").strip()
    if form.is_valid():
        with refusals_in_form(form, "groups"):
            added = add_groups(form.cleaned_data["groups"], by=request.user.username)
            messages.success(request, _("New groups: %(count)d. Search uses them from now on.") % {"count": added})
            return redirect("synonyms")
    groups = [group for group in SynonymGroup.objects.order_by("-changed_at", "id") if fold(wanted) in fold(group.line)]
    context = {"form": form, "page": page_of(request, groups), "wanted": wanted}
    return render(request, "reading/synonyms.html", context, status=400 if form.errors else 200)


@requires(Role.LIBRARIAN)
def edit_group(request: SignedInRequest, id: int) -> HttpResponse:
    group = SynonymGroup.objects.filter(id=id).first()
    if group is None:
        if "names" in request.POST and "delete" not in request.POST:
            message = _("That group has been deleted. To keep yours, add it anew: %(names)s")
            messages.warning(request, message % {"names": request.POST["names"][:MAX_LINE]})
        else:
            messages.warning(request, _("That group has been deleted."))
        return redirect("synonyms")
    if "delete" in request.POST:
        group.delete()
        messages.success(request, _("Deleted: %(names)s") % {"names": group.line})
        return redirect("synonyms")
    form = GroupForm(request.POST or None, current={"names": group.line})
    if form.is_valid():
        with refusals_in_form(form, "names"):
            if form.changes:
                change_group(group, form.changes["names"], by=request.user.username)
            messages.success(request, _("Saved: %(names)s") % {"names": group.line})
            return redirect("synonyms")
    return render(request, "reading/synonym_group.html", {"form": form}, status=400 if form.errors else 200)
