import gzip

import pytest
from django.db import connection

from ingest.archive.models import Capture
from ingest.archive.payloads import MissingOriginal, open_payload
from ingest.jobs.runner import run_now
from ingest.pipeline.ownership import set_owner
from ingest.pipeline.revisits import EMPTY_DIGEST, resolve_revisits
from tests import warcs
from tests.row_counts import rows_read

URL, OTHER, BODY = "https://example.si/", "https://mirror.example/", "<p>Lipa cveti.</p>"
STORED = gzip.compress(BODY.encode(), mtime=0)
ORIGINAL = warcs.response(URL, STORED, time="2019", headers={"Content-Encoding": "gzip", "X-Who": "original"})
ORIGINAL_ID = ORIGINAL.split(b"WARC-Record-ID: ")[1].split()[0].decode()
OWN = {"time": "2020", "headers": {"X-Who": "revisit"}}
BY_DATE = {"WARC-Refers-To-Target-URI": URL, "WARC-Refers-To-Date": "2019-01-01T00:00:00Z"}
REVISITS = {
    "digest": warcs.revisit(URL, STORED, fields={"WARC-Truncated": "length"}, **OWN),
    "digest of another URL": warcs.revisit(OTHER, STORED, **OWN),
    "URL and date": warcs.revisit(OTHER, fields=BY_DATE, **OWN),
    "record id": warcs.revisit(OTHER, fields={"WARC-Refers-To": ORIGINAL_ID}, **OWN),
    "nothing": warcs.revisit(URL, **OWN),
}


def revisit():
    return Capture.objects.get(record_type="revisit")


@pytest.mark.parametrize("original_first", [True, False])
@pytest.mark.parametrize("names", REVISITS)
def test_a_revisit_shows_its_original_under_its_own_headers(archive, names, original_first):
    if original_first or names != "nothing":  # Else the earlier page is rightly the last one known.
        archive.add(URL, "<p>Prejšnja stran.</p>", time="2018")
    archive.add(URL, "<p>Poznejša stran.</p>", time="2021")
    records = [ORIGINAL, REVISITS[names]]
    for record in records if original_first else reversed(records):
        archive.add_records(record)
    payload = open_payload(revisit())
    assert (payload.read(1000).decode(), payload.headers.get("X-Who")) == (BODY, "revisit")
    assert not revisit().truncated
    assert archive.search("lipa from:2020").urls == [revisit().url]


def test_not_modified_shows_the_page_and_not_a_304(archive):
    archive.add_records(
        ORIGINAL, warcs.revisit(URL, time="2020", status=304, fields={"WARC-Payload-Digest": EMPTY_DIGEST})
    )
    payload = open_payload(revisit())
    assert (payload.status, payload.read(1000).decode()) == (200, BODY)


def test_a_revisit_never_borrows_a_private_original(archive, reader):
    archive.add_records(ORIGINAL, owner=reader)
    archive.add_records(REVISITS["digest"])
    original = Capture.objects.get(owner=reader).id
    for owner in (reader.id, None, reader.id):
        set_owner([original], owner)
        archive.catch_up()
        assert archive.search("lipa").total == (owner is None)
    with pytest.raises(MissingOriginal):
        open_payload(revisit())


def test_resolving_and_starting_read_no_more_rows_in_a_larger_archive(transactional_db, archive):
    archive.add_records(REVISITS["record id"])

    def cost():
        connection.cursor().execute("ANALYZE archive_capture")
        arrived = Capture.objects.filter(key="example,mirror)/")
        return rows_read(lambda: resolve_revisits(arrived)), rows_read(lambda: run_now("reanalyse"))

    before = cost()
    others = [f"https://example.si/{number}" for number in range(150)]
    waiting = [warcs.revisit(f"{url}/gone", time="2020", fields={"WARC-Refers-To": f"<{url}>"}) for url in others]
    archive.add_records(*waiting, *(warcs.response(url, f"<p>{url}</p>") for url in others))
    for earlier, after in zip(before, cost(), strict=True):
        assert 0 < after <= earlier + 30
