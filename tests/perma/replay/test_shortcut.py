import random
from datetime import UTC, datetime, timedelta

from ingest.archive.access import Policy
from ingest.archive.models import Capture
from perma.replay.holdings import Holdings
from perma.replay.shortcut import plainly_nearest
from tests import warcs

START = datetime(2020, 1, 1, tzinfo=UTC)
URLS = ("https://x.si/a", "http://www.x.si/a", "https://www2.x.si/a", "https://x.si/A")


def test_the_short_way_chooses_what_the_long_way_would(archive):
    chance = random.Random(3)
    moments = [START + timedelta(seconds=step / 2) for step in range(200)]
    archive.add_records(
        *(
            warcs.response(chance.choice(URLS), str(number), type="a/b", time=chance.choice(moments), status=status)
            for number, status in enumerate([200, 200, 200, 404, 206] * 7)
        ),
        warcs.revisit(URLS[0], "never captured", time=moments[100]),
    )
    long_way = Holdings(Policy.load(), Capture.objects.all())
    answers = [(url, time, plainly_nearest(url, time)) for url in URLS[:3] for time in moments]
    short = [answer for answer in answers if answer[2]]
    assert 50 < len(short) < len(answers)
    for url, time, capture in short:
        assert capture == long_way.find(url, time, named=True)
