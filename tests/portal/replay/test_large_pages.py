"""A large page is rewritten once, yet every view follows the rules and the archive as they are now."""

import pytest

from ingest.access.rules import add_rule
from perma.replay import rewrite_cache, still_view
from portal.replay.paths import replay_path
from tests.ingest.preservation.test_purge import purge

URL, WIDE = "https://x.si/page", "https://x.si/wide.png"
LARGE = f"<img src=narrow.png srcset='{WIDE} 2x'><a href=next>Skrivnost</a><!--{'-o' * rewrite_cache.MIN_BODY}-->"


@pytest.fixture
def rewritings(monkeypatch):
    made, make_still = [], still_view.make_still
    monkeypatch.setattr(still_view, "make_still", lambda *arguments: made.append(make_still(*arguments)))
    rewrite_cache._entries.clear()
    return made


def test_a_second_view_is_not_rewritten_and_another_time_or_viewer_gets_its_own_paths(archive, get, rewritings):
    path = replay_path(archive.add(URL, LARGE), "if_")
    assert get(path).words == get(path).words and len(rewritings) == 1
    assert "/web/1999/https://x.si/next" in get(f"/web/1999if_/{URL}").words
    add_rule("url", WIDE, "on_site", networks="192.0.2.0/24")
    assert "/pass/" in get(path, address="192.0.2.7").words
    assert "/pass/" not in get(path).words


def test_a_view_follows_new_captures_rules_and_purges(archive, get):
    path = replay_path(archive.add(URL, LARGE), "if_")
    assert WIDE not in get(path).words
    archive.add(WIDE, "slika", type="image/png")
    assert WIDE in get(path).words
    add_rule("url", WIDE, "hide")
    assert WIDE not in get(path).words and "Skrivnost" in get(path).words
    purge(URL)
    assert "Skrivnost" not in get(path).words


def test_the_least_recently_viewed_page_makes_room(archive, get, rewritings, monkeypatch):
    archive.add(URL, LARGE)
    get(f"/web/2001if_/{URL}")
    monkeypatch.setattr(rewrite_cache, "MAX_BYTES", 2.5 * sum(map(len, rewrite_cache._entries.values())))
    for year in (2002, 2001, 2003, 2001):
        get(f"/web/{year}if_/{URL}")
    assert len(rewritings) == 3
    get(f"/web/2002if_/{URL}")
    assert len(rewritings) == 4
