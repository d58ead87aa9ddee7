from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal.replay.paths import replay_path
from tests import warcs

URL = "https://x.si/"
ODD = st.lists(st.sampled_from([*"a1/:.?&=%*[]@#~!(\0\nč ", "x.si", "http://", "url:", "2020", "9" * 20]), max_size=6)
TEXT = ODD.map("".join)
ROUTES = {
    "/web/2020/": 200,
    "/web/0001id_/": 200,
    "/web/9999if_/": 200,
    "/web/2020*/": 200,
    "/web/": 302,
    "/web/timemap/link/": 200,
}
"""Each with its status for a URL that has a capture."""
PARAMETERS = ["url", "matchType", "from", "to", "closest", "limit", "filter", "fl", "page", "collapseTime"]
BODY = b"\xff<p>Besedilo\0"
ODD_HEADERS = {"Location": "http://[", "Content-Range": "č", "Content-Encoding": "gzip, 日本", "Ne ime": "a"}
BYTES = "application/octet-stream"


@pytest.fixture
def capture(archive):
    return archive.add(URL, "<p>a")


@pytest.mark.parametrize(("route", "found"), ROUTES.items())
def test_an_odd_url_is_found_missing_or_refused(capture, get, route, found):
    expected = {
        "x.si": found,
        "x.si:80/?": found,
        "a@x.si/.": found,
        "x.si/%00%0A": 404,
        "x.si/[]*?&=%": 404,
        "%C4%8D.si": 404,
        "x.si:" + "9" * 20: 400,
        "x.si%00": 400,
        "url:x.si": 400,
        "http://": 400,
        "[": 400,
    }
    assert {url: get(route + url).status_code for url in expected} == expected


def test_any_url_gets_the_same_verdict_from_every_route_as_from_cdx(capture, get):
    verdicts = set()

    @given(st.sampled_from(["x.si", "x.si/", "http://"]), TEXT)
    def ask(start, text):
        # A path with a line break matches no route.
        url = start + quote(text.replace("\n", ""), safe="/?:%*[]@&=")
        listed = get(f"/cdx?matchType=exact&url={quote(url, safe='')}")
        verdict = 400 if listed.status_code == 400 else 200 if capture.timestamp in listed.words else 404
        verdicts.add(verdict)
        for route, found in ROUTES.items():
            assert get(route + url).status_code == (found if verdict == 200 else verdict), route

    ask()
    assert verdicts == {200, 400, 404}


def test_an_odd_capture_id_is_not_found(capture, get):
    assert get(f"/api/v1/captures/{capture.id}").status_code == 200

    @given(TEXT.filter(lambda text: text.strip("/") and "\0" not in text))
    def ask(text):
        assert get(f"/api/v1/captures/{quote(text, safe='')}").status_code == 404

    ask()


@pytest.mark.parametrize(
    ("parameter", "listing", "empty", "refused"),
    [
        ("url", ["x.si:80/?", "*.x.si*"], ["x.si/\0", "č.si"], ["[", "\n", "url:a"]),
        ("matchType", [" ", "HOST"], [], ["\0", "č"]),
        ("from", ["2020-01", "0001"], ["9999"], ["1", "9" * 20, "č"]),
        ("to", ["2020", "9999"], ["0001"], ["0000", "2020\0"]),
        ("closest", ["0001", "9999"], [], [":", "9" * 20]),
        ("limit", ["0", "9" * 9], [], ["9" * 20, "1.1"]),
        ("filter", ["~", "url:", "!\0"], ["!", "=", "č"], ["~(", "http://"]),
        ("fl", ["\n"], [], ["url:", ","]),
        ("page", ["0"], [], ["1", "9" * 9, "9" * 20]),
        ("collapseTime", ["0", "2020"], [], ["a", "9" * 20]),
    ],
)
def test_an_odd_cdx_parameter_is_obeyed_or_refused(capture, client, parameter, listing, empty, refused):
    def answer(text):
        response = client.get("/cdx", {"url": "x.si", parameter: text})
        return response.status_code, response.getvalue().count(capture.timestamp.encode())

    expected = dict.fromkeys(listing, (200, 1)) | dict.fromkeys(empty, (200, 0)) | dict.fromkeys(refused, (400, 0))
    assert {text: answer(text) for text in expected} == expected


def test_any_cdx_parameter_gets_the_line_nothing_or_a_message(capture, client):
    line, statuses = client.get("/cdx", {"url": "x.si"}).getvalue(), set()
    assert capture.timestamp.encode() in line

    @given(st.sampled_from(PARAMETERS), TEXT)
    def ask(parameter, text):
        response = client.get("/cdx", {"url": "x.si", parameter: text})
        statuses.add(response.status_code)
        assert response.json()["message"] if response.status_code == 400 else response.getvalue() in (line, b"")

    ask()
    assert statuses == {200, 400}


def replayed(get, capture):
    """Return the `id_`, `if_` and `cs_` responses, after checking that the banner and the details page open."""
    for path in (replay_path(capture), f"/captures/{capture.id}"):
        response = get(path)
        assert response.status_code == 200 and URL in response.words
    return [get(replay_path(capture, mode)) for mode in ("id_", "if_", "cs_")]


@pytest.mark.parametrize(
    ("captured", "as_captured", "rewritten"),
    [
        (101, 200, 200),
        (204, 204, 204),
        (206, 206, 200),
        (301, 301, 301),
        (304, 304, 304),
        (404, 404, 404),
        (999, 200, 200),
    ],
)
def test_an_odd_status_is_replayed_without_its_invalid_headers(archive, get, captured, as_captured, rewritten):
    payload, page, style = replayed(get, archive.add(URL, BODY, status=captured, headers=ODD_HEADERS))
    assert (payload.status_code, page.status_code, style.status_code) == (as_captured, rewritten, rewritten)
    for response in (payload, page, style):
        assert not any(name in response for name in ODD_HEADERS)
    if captured in (204, 304):
        assert payload.body == page.body == style.body == b""
    else:
        assert payload.body == BODY and "<p>Besedilo</p>" in page.words and "<p>Besedilo" in style.words


@pytest.mark.parametrize(
    ("captured", "as_captured", "still"),
    [
        (None, BYTES, BYTES),
        ("日本/語", "%E6%97%A5%E6%9C%AC/%E8%AA%9E", BYTES),
        ("text/html; charset=ničla", "text/html; charset=ni%C4%8Dla", warcs.HTML),
        ("multipart/x-mixed-replace", BYTES, BYTES),
    ],
)
def test_an_odd_media_type_is_replayed_as_a_safe_one(archive, get, captured, as_captured, still):
    responses = replayed(get, archive.add(URL, BODY, type=captured))
    assert [response["Content-Type"] for response in responses] == [as_captured, still, "text/css; charset=utf-8"]
    assert all(response.status_code == 200 and "<p>Besedilo" in response.words for response in responses)


@pytest.mark.parametrize(
    ("target", "location"),
    [
        ("javascript:a", f"/web/{warcs.TIME}id_/javascript:a"),
        ("mailto:a@x.si", f"/web/{warcs.TIME}id_/mailto:a@x.si"),
        ("//", None),
    ],
)
def test_an_odd_redirect_never_leads_out_of_the_archive(archive, get, target, location):
    responses = replayed(get, archive.add(URL, BODY, status=302, headers={"Location": target}))
    answers = [(response.status_code, response.get("Location")) for response in responses]
    assert answers == [(302, location), (404, None), (404, None)]
