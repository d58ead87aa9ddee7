"""Tokens that identify the viewer where no cookie is sent: in a sandboxed page, and on the replay origin.

A token is part of the path. It is valid for at most an hour, and only from the network address that it was made for.
"""

import time

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.core.signing import BadSignature, Signer
from django.utils.translation import gettext as _

from ingest.access import Viewer, viewer_for

PERIOD = 1800
"""A viewer's token stays the same for this many seconds, so that the browser can cache what it loads."""


def token_prefix(viewer: Viewer) -> str:
    ends = (int(time.time()) // PERIOD + 2) * PERIOD
    return f"/pass/{_signer(viewer.address).sign(f'{viewer.user_id or 0}-{ends}')}"


def viewer_of_token(token: str, address: str) -> Viewer:
    try:
        user_id, ends = map(int, _signer(address).unsign(token).split("-"))
    except BadSignature:
        user_id = ends = 0
    if ends < time.time():
        raise PermissionDenied(_("This address was good only for a short time. Load the page again."))
    return viewer_for(User.objects.filter(id=user_id).first() or AnonymousUser(), address)


def _signer(address: str) -> Signer:
    return Signer(salt=f"replay pass {address}", sep=".")
