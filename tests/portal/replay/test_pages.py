import gzip
import re

import pytest

from ingest.text.html import parse
from portal.replay.paths import replay_path
from tests import warcs

URL = "https://x.si/"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def attributes(response, selector, name):
    return [node.getattr(name) for node in parse(response.words).document.query_selector_all(selector)[:]]


def shown(get, path):
    """What the frame under the banner holds."""
    response = get(path)
    while response.status_code == 302:
        response = get(response["Location"])
    return get(attributes(response, "iframe", "src")[0]).words


def test_the_banner_leads_to_other_captures_and_to_what_can_be_done(archive, get):
    first, middle, last = (archive.add(URL, f"<p>{year}", time=year) for year in ("2018", "2019", "2020"))
    response = get(replay_path(middle))
    assert attributes(response, "a[rel=prev], a[rel=next]", "href") == [replay_path(first), replay_path(last)]
    links = attributes(response, "header a", "href")
    assert f"/web/*/{URL}" in links
    assert len([link for link in links if middle.id in link]) == 3  # Details, report and cite.
    assert "1 Jan 2019" in response.words


@pytest.mark.parametrize(
    ("digits", "found"),
    [("2019", "20191130"), ("201812", "20181231"), ("1990", "20181231"), ("20200101000000123", "20200101")],
)
def test_a_year_or_a_month_finds_a_capture_inside_it(archive, get, digits, found):
    archive.add_records(*(warcs.response(URL, day, time=day) for day in ("20181231", "20191130", "20200101")))
    assert get(f"/web/{digits}id_/{URL}").words == found


def test_a_redirect_between_spellings_of_one_site_does_not_loop(archive, get):
    archive.add_records(
        warcs.response("http://x.si/", status=301, headers={"Location": "https://www.x.si/"}),
        warcs.response("https://www.x.si/", "<p>Doma", time="20200102030409"),
    )
    assert "Doma" in shown(get, f"/web/{warcs.TIME}/http://x.si/")
    assert get(f"/web/{warcs.TIME}id_/http://x.si/").words == "<p>Doma"


def test_a_site_that_sends_the_reader_away_for_a_cookie_and_back_is_shown(archive, get):
    archive.add_records(
        warcs.response(URL, status=302, headers={"Location": "/cookie"}),
        warcs.response(f"{URL}cookie", status=302, headers={"Location": "/"}),
        warcs.response(URL, "<p>Doma", time="20200102030409"),
    )
    assert "Doma" in shown(get, f"/web/{warcs.TIME}/{URL}")
    assert get(f"/web/{warcs.TIME}id_/{URL}").words == "<p>Doma"


def test_redirects_in_a_ring_end_in_a_message(archive, get):
    archive.add_records(*(warcs.response(URL + a, status=302, headers={"Location": b}) for a, b in ("ab", "ba")))
    assert "leads nowhere" in get(f"/web/2020/{URL}a").words
    assert "Location" not in get(f"/web/2020id_/{URL}a")


def test_a_redirect_outside_latin_1_is_encoded_and_stays_in_the_archive(archive, get):
    archive.add_records(
        warcs.response(URL, status=301, headers={"Location": "https://y.si/čaj/日本"}),
        warcs.response("https://y.si/čaj/日本", "<p>Čaj"),
    )
    target = "https://y.si/%C4%8Daj/%E6%97%A5%E6%9C%AC"
    assert get(f"/web/2020id_/{URL}")["Location"] == f"/web/{warcs.TIME}id_/{target}"
    assert get(f"/web/2020/{URL}")["Location"] == f"/web/{warcs.TIME}/{target}"
    assert f'<{target}>; rel="original"' in get(f"/web/2020/{target}")["Link"]


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("https://www2.x.si/", "second host"),
        ("X.SI", "first host"),
        ("%20https:/x.si/", "first host"),
        ("https%3A%2F%2Fx.si%2F", "first host"),
        ("https%3A//x.si/a%252Fb", "escaped"),
        ("https://x.si/a%2Fb", "escaped"),
        ("https://x.si/a/b", "slash"),
        ("http://%C4%8Debela.si/%c4%8d?b=2&a=1", "bee"),
        ("ftp://x.si/file", "ftp"),
    ],
)
def test_any_spelling_of_an_address_finds_its_own_capture(archive, get, asked, found):
    pages = {
        "https://www2.x.si/": "second host",
        URL: "first host",
        "https://x.si/a%2Fb": "escaped",
        "https://x.si/a/b": "slash",
        "http://xn--ebela-gya.si/č?a=1&b=2": "bee",
    }
    responses = (warcs.response(url, body, type="a/b") for url, body in pages.items())
    archive.add_records(*responses, warcs.resource("ftp://x.si/file", "ftp", type="a/b"))
    assert get(f"/web/2020id_/{asked}").words == found


@pytest.mark.parametrize("route", ["2020/", "2020id_/", "2020if_/", "*/", "timemap/link/", ""])
def test_what_is_no_address_gets_a_message(db, get, route):
    for text in ("http://[", "javascript:alert(1)", "file:///etc/passwd", "http://x.si:99999/", "%00", "%ff"):
        assert get(f"/web/{route}{text}").status_code == 400
    assert get(f"/web/{route}http://x.si/%00%ff?%00").status_code == 404


@pytest.mark.parametrize("digits", ["20", "20191301", "0000", "20190230"])
def test_an_impossible_time_gets_a_message(archive, get, digits):
    archive.add(URL)
    assert get(f"/web/{digits}/{URL}").status_code == 400


def test_a_page_that_was_never_captured_offers_what_is_near(archive, get):
    paths = ("", "novice/2019/maj", "sport/tenis")
    archive.add_records(
        *(warcs.response(URL + path, f"<title>T {path}</title>a") for path in paths),
        warcs.response("https://y.si/", "b"),
    )
    response = get(f"/web/2020/{URL}novice/2019/junij")
    assert response.status_code == 404
    near = [link.partition(URL)[2] for link in attributes(response, ".entries a", "href")]
    assert near == ["novice/2019/maj", "sport/tenis", ""]


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Čaša žganja", "cp1250", "windows-1250"),
        ("İğneş ılık", "cp1254", "windows-1254"),
        ("図書館は、日本語で書かれたウェブページも集めて保存しています。", "cp932", "shift_jis"),
        ("Čaša", "utf-16", ""),
    ],
)
def test_old_encodings_are_right_in_the_still_view(archive, get, text, encoding, label):
    archive.add(URL, f'<meta charset="{label}"><p>{text}</p>'.encode(encoding), type="text/html")
    assert f"<p>{text}</p>" in shown(get, f"/web/2020/{URL}")


def test_xhtml_is_not_swallowed_by_a_script_that_closes_itself(archive, get):
    archive.add(
        URL, '<html><head><script src="a"/></head><body><p>Vidno</p></body></html>', type="application/xhtml+xml"
    )
    assert "Vidno" in shown(get, f"/web/2020/{URL}")


def test_resources_get_the_type_that_their_server_forgot(archive, get):
    archive.add_records(warcs.response(f"{URL}a", PNG), warcs.response(f"{URL}b", "a{b:url(a)}", type="text/plain"))
    assert get(f"/web/2020im_/{URL}a")["Content-Type"] == "image/png"
    style = get(f"/web/2020cs_/{URL}b")
    assert (style["Content-Type"], style.words) == ("text/css; charset=utf-8", f'a{{b:url("/web/2020im_/{URL}a")}}')


@pytest.mark.parametrize(
    ("body", "type", "selector"),
    [
        (PNG, "image/png", ".stage img"),
        (b"ID3", "audio/mpeg", "audio"),
        (b"%PDF-", "a/b", "iframe:not([sandbox])"),
        (b"PK", "application/zip", "a[download]"),
    ],
)
def test_other_files_are_shown_as_fits_them(archive, get, body, type, selector):
    archive.add_records(warcs.response(URL, body, type=type))
    assert len(attributes(get(f"/web/2020/{URL}"), selector, "src")) == 1


def test_a_page_too_large_to_rewrite_says_so(archive, get):
    archive.add(URL, b"a" * (21 << 20), type="text/css")
    assert "larger than 20 MiB" in get(f"/web/2020cs_/{URL}").words
    archive.add(f"{URL}a.css", b"URL(a)" * 400_001, type="text/css")
    assert "too many" in get(f"/web/2020cs_/{URL}a.css").words


def test_the_timeline_marks_where_the_content_changed(archive, get):
    versions = {"201901": "a", "201902": "a", "202003": "b", "202005": "b"}
    archive.add_records(
        *(warcs.response(URL, body, time=time) for time, body in versions.items()),
        warcs.response(URL, gzip.compress(b"a"), time="20190215", headers={"Content-Encoding": "gzip"}),
        warcs.response(URL, "down", time="202004", status=503),
        warcs.revisit(URL, "b", time="20201231233000"),
    )
    response = get(f"/web/*/{URL}")
    assert "7 captures" in response.words
    assert attributes(response, ".months a.changed", "href") == [f"/web/202003*/{URL}"]
    assert len(attributes(response, ".tag.changed", "class")) == 1
    assert len(attributes(get(f"/web/2020*/{URL}"), ".month li", "class")) == 4
    assert attributes(get(f"/web/202003*/{URL}"), ".tag.changed", "class")


@pytest.mark.parametrize(
    "path", [f"/web/*/{URL}", f"/web/timemap/link/{URL}", f"/cdx?url={URL}", f"/api/v1/captures?url={URL}"]
)
def test_lists_of_captures_take_no_query_for_each(archive, get, django_assert_max_num_queries, path):
    archive.add_records(*(warcs.response(URL, "a", time=str(year)) for year in range(1990, 2020)))
    with django_assert_max_num_queries(8):
        assert get(path).status_code == 200


def test_a_payload_takes_five_queries(archive, get, django_assert_max_num_queries):
    capture = archive.add(URL, "a")
    with django_assert_max_num_queries(5):
        assert get(replay_path(capture, "id_")).words == "a"


def test_the_details_say_where_a_capture_is_kept_and_what_it_lacks(archive, get, client):
    page = "<link rel=stylesheet href=a.css><img src=moved.png><img src=lost.png><a href=elsewhere>"
    archive.add_records(
        warcs.record("warcinfo", None, b"software: Heritrix/3.4\r\n"),
        warcs.response(URL, page, headers={"Server": "<b>Apache</b>"}, fields={"WARC-Truncated": "length"}),
        warcs.response(f"{URL}a.css", "a{b:url(font.woff)}", type="text/css"),
        warcs.response(f"{URL}moved.png", status=301, headers={"Location": "here.png"}),
        warcs.response(f"{URL}here.png", PNG, type="image/png"),
    )
    listed = client.get("/api/v1/captures", {"url": "x.si"}).json()["items"][0]
    facts = client.get(f"/api/v1/captures/{listed['id']}").json()
    assert sorted(facts["missing"]) == [f"{URL}font.woff", f"{URL}lost.png"]
    text = re.sub(r"\s+", " ", parse(get(f"/captures/{listed['id']}").words).body.text)
    offset, record_id = facts["offset"], facts["record_id"]
    for fact in (
        "crawl-1.warc.gz",
        f"Offset{offset}",
        record_id,
        "Heritrix/3.4",
        "<b>Apache</b>",
        "yes length",
        "lost.png",
    ):
        assert fact in text
