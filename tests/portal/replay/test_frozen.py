import re

import pytest

from ingest.access.rules import add_rule
from ingest.archive.models import Capture
from perma.links.capture_links import cite_capture
from portal.replay.paths import frozen_path
from tests import warcs

URL = "https://x.si/"


@pytest.fixture
def code(archive):
    archive.add_records(
        warcs.response(URL, "<link rel=stylesheet href=a.css><img src=later.png><p>Kdor prej pride, prej melje."),
        warcs.response(f"{URL}a.css", "p{background:url(moved.png)}", type="text/css", time="2019"),
        warcs.response(f"{URL}moved.png", status=301, headers={"Location": "old.png"}, time="2019"),
        warcs.response(f"{URL}old.png", "old", type="image/png", time="2019"),
    )
    return cite_capture(Capture.objects.get(url=URL)).code


def test_no_later_ingest_changes_what_a_link_shows(archive, get, code):
    archive.add_records(*(warcs.response(URL + name, "new", type="a/b") for name in ("a.css", "old.png", "later.png")))
    style, picture = re.findall('(?:href|src)="([^"]+)"', get(frozen_path(code)).words)
    assert get(re.search('"(.+)"', get(style).words)[1]).words == "old"
    assert get(picture).status_code == 404


def test_the_quoted_passage_is_marked(get, code):
    path, _mark, anchor = frozen_path(code, "prej melje").partition("#")
    assert re.search(f'<mark[^>]* id="{anchor}"[^>]*>prej melje</mark>', get(path).words)


def test_a_rule_made_later_binds_a_link_too(get, code):
    add_rule("domain", "x.si", "block", reason="Odredba")
    for path in (frozen_path(code), f"/frozen/{code}/2020id_/{URL}old.png"):
        assert get(path).status_code == 451


def test_an_unknown_link_shows_nothing(get, code):
    assert get(f"/frozen/2222-2222/2020id_/{URL}").status_code == 404
