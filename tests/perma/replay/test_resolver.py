import random
from datetime import UTC, datetime, timedelta

import pytest
from django.forms import model_to_dict

from ingest.access import Policy
from ingest.access.rules import add_rule
from ingest.archive.lookup import ranked
from ingest.archive.models import Capture, Tombstone
from perma.replay.exceptions import CaptureNotFound, CapturePurged
from perma.replay.resolver import CaptureResolver
from tests import warcs

START = datetime(2020, 1, 1, tzinfo=UTC)
URLS = ("https://x.si/a", "http://www.x.si/a", "https://www2.x.si/a", "https://x.si/A")
URL = URLS[0]


def find(time, **options):
    return CaptureResolver(Policy.load()).find(URL, time, **options)


def test_the_best_of_all_the_captures_with_one_key_is_found(archive):
    chance = random.Random(3)
    moments = [START + timedelta(seconds=step / 2) for step in range(200)]
    archive.add_records(
        *(
            warcs.response(chance.choice(URLS), str(number), type="a/b", time=chance.choice(moments), status=status)
            for number, status in enumerate([200, 200, 200, 404, 206] * 7)
        ),
        warcs.revisit(URL, "never captured", time=moments[100]),
    )
    captures, resolver = list(Capture.objects.all()), CaptureResolver(Policy.load())
    assert len(captures) == 36
    for url in URLS:
        for time in moments[::3]:
            assert model_to_dict(resolver.find(url, time, named=True)) == model_to_dict(ranked(captures, url, time)[0])


def test_the_url_itself_is_found_behind_many_nearer_captures_of_another_host(archive):
    own = archive.add(URL, "own", time="1900")
    archive.add_records(*(warcs.response(URLS[2], type="a/b", time=str(year)) for year in range(1970, 2020)))
    assert find(START) == own


def test_an_open_capture_is_found_behind_many_closed_ones(archive, reader):
    public = archive.add(URL, "public", time="1900")
    archive.add_records(*(warcs.response(URL, type="a/b", time=str(year)) for year in range(1970, 2020)), owner=reader)
    assert find(START) == public


def test_the_named_second_finds_its_post_unless_that_is_hidden(archive):
    earlier = archive.add(URL, "got", time="2019")
    form = "application/x-www-form-urlencoded"
    archive.add_records(warcs.response(URL, "posted", time=START), warcs.request(URL, "POST", "a=1", type=form))
    posted = Capture.objects.get(method="POST")
    assert (find(START, named=True), find(START)) == (posted, earlier)
    add_rule("capture", posted.id, "hide")
    assert find(START, named=True) == earlier


def test_a_purged_capture_is_refused_by_its_second_and_passed_over_otherwise(archive):
    kept = archive.add(URL, time="2019")
    Tombstone.objects.create(id="0" * 32, url=URL, key=kept.key, time=START + timedelta(seconds=0.5), reason="Odredba")
    with pytest.raises(CapturePurged):
        find(START, named=True)
    assert find(START) == find(START + timedelta(seconds=1), named=True) == kept


def test_a_link_without_captures_finds_nothing(archive):
    archive.add(URL)
    with pytest.raises(CaptureNotFound):
        CaptureResolver(Policy.load(), Capture.objects.none()).find(URL, START)
