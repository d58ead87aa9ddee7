"""The archive's files, and the form that moves one between collections."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from ingest.archive.collections import ensure_collection
from ingest.archive.models import ArchiveFile
from ingest.exceptions import Refusal
from ingest.preservation.fixity import damaged_files
from portal.common.collection_fields import check_new_title, crawl_collections, with_visibility
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires
from portal.operations.file_moves import captures_published, check_movable, move_file, public_elsewhere
from portal.operations.forms import FileCollectionsForm


@requires(Role.LIBRARIAN)
def files(request: SignedInRequest) -> HttpResponse:
    page = page_of(request, _shared_files().prefetch_related("collections").order_by("-added_at", "id"))
    damaged = set(damaged_files().filter(file__in=[file.id for file in page]).values_list("file", flat=True))
    rows = [(file, list(map(with_visibility, file.collections.all())), file.id in damaged) for file in page]
    return render(request, "operations/files.html", {"page": page, "rows": rows})


@requires(Role.LIBRARIAN)
def file(request: SignedInRequest, sha256: str) -> HttpResponse:
    found = get_object_or_404(_shared_files(), sha256=sha256)
    form = FileCollectionsForm(request.POST or None, found)
    context = {"file": found, "form": form, "elsewhere": public_elsewhere(found)}
    try:
        check_movable(found)
    except Refusal as refusal:
        return render(request, "operations/file.html", context | {"fixed": refusal}, status=400 if form.data else 200)
    if form.is_valid():
        chosen = list(crawl_collections().filter(name__in=form.cleaned_data["collections"]))
        published = captures_published(found, chosen)
        # The seal ties the confirmation to the choice and the count that were shown.
        seal = " ".join([str(published), *(collection.name for collection in chosen)])
        if published and request.POST.get("seal") != seal:
            return render(request, "operations/file.html", context | {"published": published, "seal": seal})
        with refusals_in_form(form, "new_collection" if form.cleaned_data["new_collection"] else "collections"):
            if title := form.cleaned_data["new_collection"]:
                check_new_title(title, published=False)
                chosen.append(ensure_collection(title, published=False))
            move_file(found, chosen, by=request.user.username)
            message = _("The file is now in: %(collections)s.")
            messages.success(request, message % {"collections": ", ".join(map(with_visibility, chosen))})
            return redirect("file", sha256)
    return render(request, "operations/file.html", context, status=400 if form.errors else 200)


def _shared_files() -> QuerySet[ArchiveFile]:
    return ArchiveFile.objects.exclude(id__in=ArchiveFile.objects.filter(volumes__captures__owner__isnull=False))
