import pytest

from ingest.exceptions import Refusal
from perma.replay import wabac
from tests import needs, warcs

URL = "https://x.si/data"


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.HRAMBA_WABAC_FOLDER = tmp_path / "share"


def install():
    wabac.install(needs.tool(f"wabac/webrecorder-wabac-{wabac.VERSION}.tgz"))


def test_without_it_pages_still_show_and_the_doctor_says_how_to_get_it(archive, get):
    archive.add(URL, "<p>a")
    check, words = wabac.check(), get(f"/web/2020go_/{URL}").words
    assert (check.ok, check.optional) == (False, True) and "hramba wabac" in check.detail
    assert f"if_/{URL}" in words and "Interactive view" not in words
    install()
    assert wabac.check().ok and "Interactive view" in get(f"/web/2020/{URL}").words


def test_only_the_pinned_script_is_taken(tmp_path):
    (other := tmp_path / "other.tgz").write_text("something else")
    with pytest.raises(Refusal, match="is not the package"):
        wabac.install(other)


def test_scripts_never_run_on_the_portals_own_host(archive, get, settings):
    install()
    archive.add(URL, "<p>a")
    settings.HRAMBA_REPLAY_URL = "http://hramba.localhost:9"
    assert "HRAMBA_REPLAY_URL" in wabac.check().detail
    assert "allow-scripts" not in get(f"/web/2020go_/{URL}", Host="hramba.localhost").words


def test_a_script_that_adds_the_clock_to_its_request_is_answered(archive, get):
    archive.add_records(*(warcs.response(f"{URL}?id={n}&_=1577934245000", n, type="a/b") for n in "12"))
    asking = {"Host": "replay.hramba.localhost"}
    assert get(f"/web/2020id_/{URL}?id=2&_=1798200000000", **asking).words == "2"
    assert get(f"/web/2020id_/{URL}?id=3&_=1798200000000", **asking).status_code == 404
