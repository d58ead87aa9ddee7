from django.urls import path, re_path

from portal.replay import paths
from portal.replay.views import cdx, content, memento, pages

CAPTURE = "^captures/(?P<capture_id>[0-9a-f]{32})"
REST = "(?P<rest>.+)$"
REWRITTEN = "(?P<mode>if_|cs_|im_|mp_|fr_|oe_)"
"""`mp_`, `fr_` and `oe_` are other archives' names for `if_`."""

urlpatterns = [
    re_path(paths.pattern(paths.PAYLOAD), content.payload, name="payload"),
    re_path(paths.pattern(REWRITTEN), content.still, name="still"),
    re_path(f"^web/(?P<digits>[0-9]{{1,20}})(?P<mode>{paths.INTERACTIVE})?/{REST}", pages.banner, name="replay"),
    re_path(rf"^web/(?P<period>[0-9]{{0,14}})\*/{REST}", pages.timeline, name="timeline"),
    re_path(f"^web/timemap/link/{REST}", memento.timemap, name="timemap"),
    re_path(f"^web/(?:(?P<mode>{paths.PAYLOAD})/)?{REST}", memento.timegate, name="timegate"),
    re_path("^frozen/(?P<code>[-A-Z0-9]{1,12})/page$", content.frozen_page, name="frozen-page"),
    re_path(f"{CAPTURE}$", pages.capture_details, name="capture"),
    re_path(f"{CAPTURE}/payload$", content.payload_by_id, name="capture-payload"),
    path("cdx", cdx.cdx, name="cdx"),
]
