import pytest

from ingest.archive.models import Capture
from ingest.archive.payloads import open_payload
from ingest.warc.header_fields import Headers
from tests import warcs
from tests.ingest.collect.fetch.odd_answers import PAGE, SHOWN

OTHER_BOUNDARY = {
    *("empty lines first", "byte order mark first", "no version", "101 first", "unknown interim answer"),
    *("line of spaces", "line of a form feed", "line of a CR"),
}
"""The archive finds these heads' ends elsewhere than a browser does, and stored payloads' checksums depend on that."""


@pytest.mark.parametrize(
    ("lines", "chosen"),
    [
        (["text/plain", "text/html"], "text/html"),
        (["text/html; charset=windows-1250", "text/html"], "text/html; charset=windows-1250"),
        (["text/html; charset=latin2, text/html; charset=utf-8"], "text/html; charset=utf-8"),
        (["text/html", "*/*", "nonsense", ""], "text/html"),
        (['multipart/mixed; boundary="a, text/html"'], 'multipart/mixed; boundary="a, text/html"'),
        (["nonsense"], "nonsense"),
        ([], ""),
    ],
)
def test_of_several_types_the_last_real_one_counts(lines, chosen):
    assert Headers(("content-TYPE", line) for line in lines).get("Content-Type") == chosen


def test_a_crawl_that_kept_odd_answers_byte_for_byte_is_read_as_a_browser_reads_them(archive):
    sent = {f"https://x.si/{number}": item for number, item in enumerate(SHOWN.items())}
    assert (
        archive.add_records(*(warcs.record("response", url, block) for url, (_name, block) in sent.items())).errors
        == []
    )
    captures = {sent[capture.url][0]: capture for capture in Capture.objects.select_related("volume__file")}
    pages = {name: capture for name, capture in captures.items() if not capture.redirect}
    misread = {name for name, capture in pages.items() if not open_payload(capture).read(9999).startswith(PAGE)}
    assert misread <= OTHER_BOUNDARY
    assert captures["redirect in windows-1250"].redirect == "https://x.si/%E8aj"
    assert captures["redirect in UTF-8"].redirect == "https://x.si/%C3%85%C5%A0"
