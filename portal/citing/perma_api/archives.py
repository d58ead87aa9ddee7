"""Perma's archives, which are our links, with their capture jobs and batches."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from ingest.access import PUBLIC, Policy
from ingest.archive import ledger
from ingest.warc.timestamps import parse_record_date
from ingest.warc.urls import typed_url
from perma.links import actions
from perma.links.folders import folder_for, folders_of
from perma.links.lookup import links_of
from perma.links.organisations import sight_change
from perma.links.other_captures import still_public
from perma.lists.ordering import order_list
from perma.models import Folder, Link, SourceList
from perma.papers.paper import CitedAddress
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot, snapshot_url, snapshots_left
from portal.citing.link_access import link_by_code, open_link
from portal.citing.perma_api.protocol import InvalidFields, RequestFields, field_errors, paginated
from portal.citing.perma_api.serializers import Json, PermaSerializer
from portal.citing.views.my_links import own_link
from portal.common.permissions import SignedInRequest

FORMATS = {"warc": "warc.gz", "wacz": "wacz"}
TIME_FILTERS = {"date": "created_at__date", "min_date": "created_at__gte", "max_date": "created_at__lte"}


def archives(request: SignedInRequest, parent: str = "") -> Json:
    ledger.catch_up()
    links = links_of(request.policy, request.GET.get("q", ""))
    links = links.filter(folder=_parent(request, parent)) if parent else links
    return paginated(request, _filtered(request, links), PermaSerializer(request).archives)


def make_archive(request: SignedInRequest, parent: str = "") -> Json:
    fields = RequestFields(request)
    folder = _folder(request, fields, "folder") or (_parent(request, parent) if parent else None)
    with field_errors("url"):
        snapshot_url(url := fields.text("url") or "")
    texts: dict[str, Any] = {name: fields.text(name) or "" for name in ("title", "description", "notes")}
    link = order_snapshot(SnapshotOrder(url, request.user, folder, bool(fields.flag("is_private")), **texts))
    return PermaSerializer(request).archives([link])[0]


def archive(request: SignedInRequest, code: str) -> Json:
    return PermaSerializer(request).archives([own_link(request, code)])[0]


def change_archive(request: SignedInRequest, code: str) -> Json:
    fields = RequestFields(request)
    texts = {name: fields.text(name) for name in ("title", "description", "notes")}
    link, folder = own_link(request, code), _folder(request, fields, "folder")
    if fields.text("url") not in (None, link.url):
        raise InvalidFields("url", _("A link's address cannot be changed. Make a new link."))
    return _change(request, link, folder, private=fields.flag("is_private"), **texts)


def move_archive(request: SignedInRequest, parent: str, code: str) -> Json:
    return _change(request, own_link(request, code), _parent(request, parent))


def delete_archive(request: SignedInRequest, code: str) -> None:
    link = own_link(request, code)
    if reason := actions.why_not_deletable(link, by=request.user):
        raise PermissionDenied(reason)
    actions.delete_link(link, by=request.user)


def download(request: SignedInRequest, code: str) -> HttpResponseBase:
    extension = FORMATS.get(request.GET.get("file_format", "warc"))
    if extension is None:
        raise InvalidFields("file_format", _("The format is warc or wacz."))
    return open_link(link_by_code(code), request.policy).download(request, extension)


def public_archives(request: SignedInRequest) -> Json:
    ledger.catch_up()
    links = Link.objects.filter(state=Link.State.DONE, private=False, settled=True)
    is_listed = Exists(Policy.load(PUBLIC).captures().filter(id=OuterRef("capture_id")))
    links = links.filter(is_listed).select_related("job").order_by("-created_at", "code")
    return paginated(request, _filtered(request, links), PermaSerializer(request).public_archives)


def public_archive(request: SignedInRequest, code: str) -> Json:
    return PermaSerializer(request).public_archives([open_link(link_by_code(code), Policy.load(PUBLIC)).link])[0]


def capture_jobs(request: SignedInRequest) -> Json:
    waiting = links_of(request.policy).filter(author=request.user, state=Link.State.PENDING)
    return paginated(request, waiting, PermaSerializer(request).jobs)


def capture_job(request: SignedInRequest, code: str) -> Json:
    return PermaSerializer(request).jobs([own_link(request, code)])[0]


def batches(request: SignedInRequest) -> Json:
    mine = SourceList.objects.filter(author=request.user).order_by("-id")
    return paginated(request, mine, PermaSerializer(request).batches)


def make_batch(request: SignedInRequest) -> Json:
    fields = RequestFields(request)
    folder = _folder(request, fields, "target_folder") or _folder(request, fields, "folder")
    base = SnapshotOrder("", request.user, folder or folder_for(request.user, None), bool(fields.flag("is_private")))
    with field_errors("urls"):
        made = order_list([CitedAddress(url) for url in fields.texts("urls")], base)
    left = snapshots_left(request.user)
    quota = {"links_remaining": "Infinity" if left is None else left, "links_remaining_period": "monthly"}
    return PermaSerializer(request).batches([made])[0] | quota


def batch(request: SignedInRequest, id: str) -> Json:
    return PermaSerializer(request).batches([get_object_or_404(SourceList, id=id, author=request.user)])[0]


def _change(request: SignedInRequest, link: Link, folder: Folder | None, **changes: Any) -> Json:
    sight = sight_change(link.folder, folder or link.folder)
    link = actions.change_link(link, by=request.user, folder=folder, **changes)
    return PermaSerializer(request).archives([link])[0] | sight | {"still_public": still_public(link)}


def _parent(request: SignedInRequest, parent: str) -> Folder:
    return get_object_or_404(folders_of(request.user.pk), id=parent)


def _folder(request: SignedInRequest, fields: RequestFields, field: str) -> Folder | None:
    with field_errors(field):
        return None if (pk := fields.number(field)) is None else folder_for(request.user, pk)


def _filtered(request: SignedInRequest, links: QuerySet[Link]) -> QuerySet[Link]:
    if text := request.GET.get("url"):
        with field_errors("url"):
            rest = typed_url(text).partition("://")[2].removeprefix("www.")
        spellings = [f"{scheme}://{www}{rest}" for scheme in ("http", "https") for www in ("", "www.")]
        links = links.filter(url__in=spellings)
    for name, lookup in TIME_FILTERS.items():
        if text := request.GET.get(name):
            if (time := parse_record_date(text)) is None:
                raise InvalidFields(name, _("This must be a time such as 2024-05-17T09:30:00Z."))
            links = links.filter(**{lookup: time})
    return links
