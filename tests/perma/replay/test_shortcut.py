import random
from datetime import UTC, datetime, timedelta

from django.forms import model_to_dict

from ingest.access import PUBLIC, Policy, viewer_for
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.models import Capture
from perma.replay import cdx
from perma.replay.cdx_queries import read_query
from perma.replay.resolver import CaptureResolver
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
    long_way = CaptureResolver(Policy.load(), Capture.objects.all())
    answers = [(url, time, plainly_nearest(url, time)) for url in URLS[:3] for time in moments]
    short = [answer for answer in answers if answer[2]]
    assert 50 < len(short) < len(answers)
    for url, time, capture in short:
        assert model_to_dict(capture) == model_to_dict(long_way.find(url, time, named=True))


def test_cdx_lines_are_the_same_the_short_way_and_follow_each_rule_at_once(archive, reader, librarian, monkeypatch):
    captures = [archive.add(url, url, time=f"201{at // 2}") for at, url in enumerate(URLS)]
    archive.add(URLS[0], "private", time="2015", owner=reader)
    archive.add(URLS[0], "unpublished", time="2016", collection="new", unpublished=True)
    asked = [{}, {"closest": "2015", "limit": "2"}, {"limit": "3"}, {"collapseTime": "4"}]
    queries = [read_query({"url": URLS[0]} | values, []) for values in asked]
    viewers = (PUBLIC, viewer_for(reader), viewer_for(librarian))

    def counts():
        answers = []
        for few in (500, 0):
            monkeypatch.setattr(cdx, "FEW", few)
            answers.append([list(cdx.cdx_lines(query, Policy.load(one))) for query in queries for one in viewers])
        assert answers[0] == answers[1]
        return [len(lines) for lines in answers[0][:3]]

    assert counts() == [4, 5, 5]
    add_rule("capture", captures[1].id, "hide")
    assert counts() == [3, 4, 4]
    embargo = add_rule("domain", "x.si", "embargo", age_days=(datetime.now(UTC) - START).days + 2500)
    assert counts() == [3, 3, 3]
    add_rule("collection", "main", "hide")
    remove_rule(embargo)
    assert counts() == [0, 0, 1]
