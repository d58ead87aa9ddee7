from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from ingest.archive.models import Capture
from portal.replay.paths import replay_path
from tests import warcs

ODD = st.lists(st.sampled_from([*"a1/:.?&=%*[]@#~!(\0\nč ", "x.si", "http://", "url:", "2020", "9" * 20]), max_size=6)
TEXT = ODD.map("".join)
ROUTES = [
    "/web/2020/",
    "/web/0001id_/",
    "/web/9999if_/",
    "/web/2*/",
    "/web/",
    "/web/timemap/link/",
    "/api/v1/captures/",
]
PARAMETERS = ["url", "matchType", "from", "to", "closest", "limit", "filter", "fl", "page", "collapseTime"]


def test_no_request_ends_in_a_fault(archive, get, client):
    archive.add("https://x.si/", "<p>a")

    @given(st.sampled_from(ROUTES), st.sampled_from(["", "x.si"]), TEXT, st.sampled_from(PARAMETERS))
    def ask(route, host, text, parameter):
        assert get(route + host + quote(text, safe="/?:%*[]@&=")).status_code < 500
        response = client.get("/cdx", {"url": "x.si", parameter: text})
        assert response.status_code < 500 and response.getvalue() is not None

    ask()


def test_no_captured_response_ends_in_a_fault(archive, get):
    odd_headers = {"Location": "http://[", "Content-Range": "č", "Content-Encoding": "gzip, 日本", "Ne ime": "a"}
    odd = [{"status": status, "headers": odd_headers} for status in (101, 204, 206, 301, 304, 404, 999)]
    odd += [{"type": type} for type in (None, "日本/語", "text/html; charset=ničla", "multipart/x-mixed-replace")]
    odd += [{"status": 302, "headers": {"Location": target}} for target in ("javascript:a", "mailto:a@x.si", "//")]
    archive.add_records(*(warcs.response(f"https://x.si/{n}", b"\xff<p>\0", **one) for n, one in enumerate(odd)))
    for capture in Capture.objects.all():
        for path in (*(replay_path(capture, mode) for mode in ("", "id_", "if_", "cs_")), f"/captures/{capture.id}"):
            response = get(path)
            assert response.status_code < 500 and response.get("Location", "/web/").startswith("/web/")
