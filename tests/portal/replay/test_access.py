import re
import time
from datetime import date

import pytest

from ingest.access.rules import add_rule
from ingest.pipeline.ownership import set_owner
from portal.replay import tokens
from portal.replay.paths import replay_path
from tests import warcs

URL, PICTURE = "https://x.si/page", "https://x.si/picture"
SECRET = "Skrivnost"
REPLAY_HOST = "replay.hramba.localhost"
ROOM = "192.0.2.7"


def content_paths(capture):
    modes = [replay_path(capture, mode) for mode in ("", "go_", "id_", "if_", "cs_", "im_")]
    return [*modes, f"/web/{URL}", f"/captures/{capture.id}/payload", f"/captures/{capture.id}/pdf"]


def list_paths(capture):
    by_address = [f"/web/*/{URL}", f"/web/timemap/link/{URL}", "/cdx?url=x.si/*", f"/api/v1/captures?url={URL}"]
    return [*by_address, f"/web/2020/{URL}-near", f"/captures/{capture.id}", f"/api/v1/captures/{capture.id}"]


@pytest.mark.parametrize(
    ("effect", "terms", "status", "listed"),
    [
        ("block", {"reason": "Odredba sodišča"}, 451, False),
        ("hide", {}, 404, False),
        ("embargo", {"until": date(2999, 1, 1)}, 403, False),
        ("record_only", {}, 403, True),
        ("on_site", {"networks": "192.0.2.0/24"}, 403, True),
    ],
)
def test_every_route_obeys_a_rule(archive, get, effect, terms, status, listed):
    capture = archive.add(URL, f"<title>Naslov</title><img src={SECRET}>", headers={"X-Note": SECRET})
    add_rule("url", URL, effect, **terms)
    answers = [*map(get, content_paths(capture)), get(replay_path(capture, "id_"), Host=REPLAY_HOST)]
    for response in answers:
        assert response.status_code == status
        assert terms.get("reason", "") in response.words
        assert SECRET not in response.words and "Memento-Datetime" not in response
    for path in list_paths(capture):
        words = get(path).words
        assert SECRET not in words
        assert (warcs.TIME in words or "crawl-1.warc.gz" in words) == listed, path


def test_private_and_unpublished_captures_look_as_if_never_made(archive, get, client, reader):
    private = archive.add(URL, SECRET, owner=reader)
    unpublished = archive.add(URL, SECRET, time="2021", collection="new", unpublished=True)
    assert {get(path).status_code for capture in (private, unpublished) for path in content_paths(capture)} == {404}
    client.force_login(reader)
    assert get(replay_path(private, "id_")).words == SECRET


def test_a_closed_capture_is_refused_by_name_and_passed_over_otherwise(archive, get):
    archive.add(URL, "open", time="2018")
    closed = archive.add(URL, SECRET)
    add_rule("capture", closed.id, "block", reason="Odredba")
    assert get(replay_path(closed, "id_")).status_code == 451
    assert get(f"/web/2020id_/{URL}").words == "open"
    assert closed.timestamp not in get(f"/web/2018/{URL}").words + get(f"/web/{URL}")["Link"]


def test_a_public_page_never_borrows_a_private_capture(archive, get, reader):
    picture = archive.add(PICTURE, SECRET, type="image/png")
    archive.add_records(
        warcs.revisit(URL, SECRET, time="2021"), warcs.response(f"{URL}2", status=302, headers={"Location": PICTURE})
    )
    set_owner([picture.id], reader.id)
    for url in (PICTURE, URL, f"{URL}2"):
        assert get(f"/web/2021im_/{url}").status_code == 404


def picture_in(get, capture, **asking):
    return re.search('src="([^"]+)"', get(replay_path(capture, "if_"), **asking).words)[1]


def test_a_private_page_loads_its_pictures_by_a_token(archive, get, client, reader, monkeypatch):
    page = archive.add(URL, f"<img src={PICTURE}><a href=/>", owner=reader)
    archive.add(PICTURE, SECRET, type="image/png", owner=reader)
    client.force_login(reader)
    assert f'href="/web/{warcs.TIME}/https://x.si/"' in get(replay_path(page, "if_")).words
    path = picture_in(get, page)
    client.logout()
    assert get(path).words == SECRET
    assert get(path, address=ROOM).status_code == 403
    assert get(path.replace(f"/pass/{reader.id}-", "/pass/99-")).status_code == 403
    later = time.time() + 2 * tokens.PERIOD + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert get(path).status_code == 403


def test_other_sites_cannot_read_what_is_open_only_in_the_reading_room(archive, get):
    page = archive.add(URL, f"<img src={PICTURE}>")
    picture = archive.add(PICTURE, SECRET, type="image/png")
    add_rule("url", PICTURE, "on_site", networks="192.0.2.0/24")
    asking = {"address": ROOM, "Origin": "null"}
    plain = get(replay_path(picture, "im_"), **asking)
    assert plain.words == SECRET and "Access-Control-Allow-Origin" not in plain
    assert get(picture_in(get, page, address=ROOM), **asking)["Access-Control-Allow-Origin"] == "*"
    assert get(replay_path(page, "id_"), **asking)["Access-Control-Allow-Origin"] == "*"


@pytest.mark.parametrize("type", ["text/html", "image/svg+xml", "application/pdf, text/html", "text/xml", None])
def test_content_is_sandboxed_on_every_route(archive, get, type):
    capture = archive.add(URL, "<script>alert(1)</script>", type=type)
    for path in [*(replay_path(capture, mode) for mode in ("id_", "if_", "im_")), f"/captures/{capture.id}/payload"]:
        response = get(path)
        if response["Content-Type"] != "application/pdf":
            assert re.search("; sandbox (?!.*allow-(scripts|same-origin))", response["Content-Security-Policy"])
        assert response["X-Content-Type-Options"] == "nosniff"


def test_an_archived_script_cannot_be_loaded_as_one_of_the_portals(archive, get):
    path = replay_path(archive.add(URL, "alert(1)", type="text/javascript"), "id_")
    assert get(path, Sec_Fetch_Dest="script").status_code == 403
    assert get(path, Service_Worker="script", Host=REPLAY_HOST).status_code == 403


def test_the_replay_host_has_no_portal_and_no_session(archive, get, client, reader):
    private = archive.add(URL, SECRET, owner=reader)
    client.force_login(reader)
    for path in (
        "/",
        "/sign-in",
        "/api/v1/openapi.json",
        "/cdx?url=x.si",
        replay_path(private),
        replay_path(private, "id_"),
    ):
        response = get(path, Host=REPLAY_HOST)
        assert response.status_code == 404 and not response.cookies
