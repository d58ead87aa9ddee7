from datetime import UTC, datetime

import pytest

from ingest.access import PUBLIC, Policy, Viewer, viewer_for
from ingest.access.rules import add_rule, remove_rule
from ingest.warc.urls import KEY_LENGTH
from perma.replay.cdx import cdx_lines
from perma.replay.cdx_queries import read_query
from tests import warcs

URLS = ("https://x.si/a", "http://www.x.si/a", "https://www2.x.si/a", "https://x.si/A")


def years(url, viewer=PUBLIC, **values):
    query = read_query({"url": url, "output": "text", "fl": "timestamp"} | values, [])
    return " ".join(line[2:4] for line in cdx_lines(query, Policy.load(viewer)))


@pytest.mark.parametrize("asked", ["x.si/a", "x.si/*", "*.x.si"])
def test_each_viewers_lines_follow_each_rule_at_once(archive, reader, librarian, asked):
    captures = [archive.add(url, url, time=f"201{number}") for number, url in enumerate(URLS)]
    archive.add(URLS[0], "private", time="2015", owner=reader)
    archive.add(URLS[0], "unpublished", time="2016", collection="new", unpublished=True)

    def listed(**values):
        return [years(asked, viewer, **values) for viewer in (PUBLIC, viewer_for(reader), viewer_for(librarian))]

    assert listed() == ["10 11 12 13", "10 11 12 13 15", "10 11 12 13 16"]
    assert listed(closest="2015", limit="2") == ["13 12", "15 13", "16 13"]
    add_rule("capture", captures[1].id, "hide")
    assert listed() == ["10 12 13", "10 12 13 15", "10 12 13 16"]
    assert listed(limit="2") == ["10 12"] * 3
    embargo = add_rule("domain", "x.si", "embargo", age_days=(datetime.now(UTC) - captures[3].time).days + 100)
    assert listed() == ["10 12"] * 3
    add_rule("collection", "main", "hide")
    remove_rule(embargo)
    assert listed() == ["", "", "16"]


def test_a_rule_on_one_url_leaves_the_next_request_alone(archive):
    archive.add_records(warcs.response("https://x.si/a", time="2011"), warcs.response("https://x.si/b", time="2012"))
    add_rule("url", "https://x.si/a", "hide")
    assert [years(url, Viewer(address="192.0.2.7")) for url in ("x.si/b", "x.si/a", "x.si/*")] == ["12", "", "12"]


def test_urls_that_differ_only_past_the_indexed_key_are_kept_apart(archive):
    long = "https://x.si/" + "a" * KEY_LENGTH
    archive.add_records(warcs.response(f"{long}1", time="2011"), warcs.response(f"{long}2", time="2012"))
    assert (years(f"{long}1"), years(f"{long}2")) == ("11", "12")
    add_rule("url", f"{long}1", "hide")
    assert years(f"{long}1") == ""


def test_an_answer_longer_than_one_fetch_is_whole(archive, monkeypatch):
    monkeypatch.setattr("ingest.archive.prepared_query.CHUNK_SIZE", 2)
    archive.add_records(*(warcs.response(URLS[0], time=str(year)) for year in range(2011, 2016)))
    assert years(URLS[0]) == "11 12 13 14 15"
