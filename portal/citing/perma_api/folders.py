"""Perma's folders, organizations and user."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from perma.links.folders import FolderNode, change_folder, delete_folder, folder_for, make_folder
from perma.models import Organisation
from portal.citing.perma_api.protocol import InvalidFields, RequestFields, field_errors, paginated
from portal.citing.perma_api.serializers import Json, PermaSerializer
from portal.common.permissions import SignedInRequest


def user(request: SignedInRequest) -> Json:
    return PermaSerializer(request).user()


def folders(request: SignedInRequest, parent: str = "") -> Json:
    serializer, within = PermaSerializer(request), _node(request, parent).folder.id if parent else None
    children = [node for node in serializer.tree.values() if node.folder.parent_id == within]
    return paginated(request, children, serializer.folders)


def make(request: SignedInRequest, parent: str = "") -> Json:
    fields = RequestFields(request)
    if not parent and fields.number("parent") is None:
        raise InvalidFields("parent", _("A new folder needs the folder that it goes in."))
    with field_errors("parent"):
        within = _node(request, parent).folder if parent else folder_for(request.user, fields.number("parent"))
    with field_errors("name"):
        return folder(request, str(make_folder(within, fields.text("name") or "").id))


def folder(request: SignedInRequest, id: str) -> Json:
    return PermaSerializer(request).folders([_node(request, id)])[0]


def change(request: SignedInRequest, id: str) -> Json:
    fields = RequestFields(request)
    with field_errors("parent"):
        parent = None if fields.number("parent") is None else folder_for(request.user, fields.number("parent"))
    with field_errors("parent" if parent else "name"):
        change_folder(_node(request, id).folder, name=fields.text("name"), parent=parent)
    return folder(request, id)


def move(request: SignedInRequest, parent: str, id: str) -> Json:
    with field_errors("parent"):
        change_folder(_node(request, id).folder, parent=_node(request, parent).folder)
    return folder(request, id)


def delete(request: SignedInRequest, id: str) -> None:
    delete_folder(_node(request, id).folder)


def organisations(request: SignedInRequest) -> Json:
    ours = Organisation.objects.filter(members=request.user).order_by("name", "id")
    return paginated(request, ours, PermaSerializer(request).organisations)


def organisation(request: SignedInRequest, id: str) -> Json:
    return PermaSerializer(request).organisations([get_object_or_404(Organisation, id=id, members=request.user)])[0]


def _node(request: SignedInRequest, id: str) -> FolderNode:
    if node := PermaSerializer(request).tree.get(int(id)):
        return node
    raise Http404
