from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.provisional import urls

from ingest.archive.lookup import nearest
from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from ingest.warc.request_keys import request_key
from ingest.warc.timestamps import parse_record_date, parse_timestamp, timestamp_of
from ingest.warc.urls import normal_url, typed_url, url_key
from tests import warcs


def found(url, time="2020"):
    capture = nearest(typed_url(url), parse_timestamp(time), Capture.objects.all())
    return capture and capture.url


def test_the_address_asked_for_wins_among_those_with_one_key(archive):
    urls = [
        "http://x.si/",
        "http://www2.x.si/",
        "http://x.si/a/b",
        "http://x.si/a%2Fb",
        "http://x.si/A",
        "http://x.si/a",
    ]
    archive.add_records(*(warcs.response(url, url, time=f"201{at}") for at, url in enumerate(urls)))
    assert [found(url) for url in urls] == urls


def test_every_spelling_of_an_address_finds_its_capture(archive):
    url = archive.add("https://xn--ebela-gya.si/%C4%8Daj?a=1&b=2").url
    spellings = [
        "  ČEBELA.si/čaj?b=2&a=1 ",
        "http://www.xn--ebela-gya.si:80/%c4%8daj?a=1&b=2#x",
        "čebela.si/c\u030caj?a=1&b=2",
    ]
    assert {found(spelling) for spelling in spellings} == {url}


def test_a_redirect_to_the_same_key_is_passed_over(archive):
    redirects = (
        warcs.response(
            "http://x.si/", status=301, headers={"Location": "https://www.x.si/"}, time=f"202001010000{at:02}"
        )
        for at in range(15)
    )
    archive.add_records(*redirects, warcs.response("https://www.x.si/", "stran", time="2021"))
    assert found("http://x.si/") == "https://www.x.si/"


def test_the_nearest_of_many_captures_is_found(archive):
    archive.add_records(*(warcs.response("http://x.si/", time=str(year)) for year in range(1950, 2050)))
    assert nearest("http://x.si/", parse_timestamp("199608"), Capture.objects.all()).time.year == 1997


def test_keys_sort_by_their_bytes_under_any_collation(archive):
    archive.add_records(*(warcs.response(f"http://x.si/{path}") for path in ("a_b", "a-c", "ab", "a/z", "a", "a~")))
    keys = list(Capture.objects.order_by("key").values_list("key", flat=True))
    assert keys == sorted(keys)


@pytest.mark.parametrize(
    "text", ["http://[", "javascript:alert(1)", "file:///etc/passwd", "", "http://a b/", "x" * 40_000]
)
def test_what_is_not_a_web_address_gets_a_message(text):
    with pytest.raises(Refusal):
        typed_url(text)


@given(st.text() | urls() | st.text().map("http://x.si/{}".format))
def test_keys_are_ascii_and_the_normal_form_is_stable(text):
    assert url_key(text).isascii() and " " not in url_key(text)
    try:
        url = typed_url(text)
    except Refusal:
        return
    assert normal_url(normal_url(url)) == normal_url(url) and typed_url(url) == url


@pytest.mark.parametrize(
    ("content_type", "body", "query"),
    [
        ("application/json", b'{"a": [1, 2], "b": {"c": "x y"}}', "a=1&a.2_=2&c=x+y"),
        ("text/plain", b"hi", "__wb_post_data=agk="),
        (
            "multipart/form-data; boundary=B",
            b'--B\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--B--',
            "a=1",
        ),
    ],
)
def test_a_posted_body_is_folded_into_the_key(content_type, body, query):
    assert request_key("http://x.si/", "post", content_type, body) == url_key(f"http://x.si/?__wb_method=post&{query}")


@given(st.datetimes(datetime(1000, 1, 1), timezones=st.just(UTC)), st.integers(4, 14))  # noqa: DTZ001
def test_a_short_time_names_the_period_that_holds_the_moment(time, digits):
    time = time.replace(microsecond=0)
    short = timestamp_of(time)[:digits]
    assert parse_timestamp(short) <= time <= parse_timestamp(short, end=True)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2019-12-25T09:30:05Z", "2019-12-25T09:30:05"),
        ("2019-12-25T09:30:05.123456789Z", "2019-12-25T09:30:05.123456"),
        ("2019-12-25T00:30:05+01:00", "2019-12-24T23:30:05"),
        (" 2019-12-25T09:30 ", "2019-12-25T09:30:00"),
        ("2019-12-25", "2019-12-25T00:00:00"),
        ("2019-12", "2019-12-01T00:00:00"),
        ("2019", "2019-01-01T00:00:00"),
        ("201912250930", "2019-12-25T09:30:00"),
        ("20191225093005123", "2019-12-25T09:30:05"),
    ],
)
def test_a_record_date_is_read_as_utc(text, utc):
    assert parse_record_date(text).isoformat() == f"{utc}+00:00"


@pytest.mark.parametrize("text", ["", "yesterday", "2019-13", "20190230", "0000", "0001-01-01T00:00:00+01:00"])
def test_an_impossible_record_date_is_none(text):
    assert parse_record_date(text) is None


@given(st.text("0123456789-:TZ+. ", max_size=30))
def test_no_record_date_raises(text):
    parse_record_date(text)
