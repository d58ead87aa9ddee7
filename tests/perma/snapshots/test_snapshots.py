"""Snapshots without a browser, and what all snapshots share."""

import time
from ipaddress import ip_network

import pytest

from ingest.archive.payloads import open_payload
from ingest.exceptions import Refusal
from perma.links.lookup import captures_in
from perma.links.snapshot_files import snapshot_path
from perma.models import Link
from tests.ingest.collect.fetch.servers import raw_server, reply
from tests.links import ARTICLE


def paths_in(link, site):
    return {capture.url.removeprefix(site.url("")) for capture in captures_in(link)}


def test_without_a_browser_the_page_comes_with_its_styles_pictures_and_fonts(snap, site, archive):
    site.add("/s/a.css", "@import 'b.css'; p { background: url(../ozadje.png) }", type="text/css")
    site.add("/s/b.css", "@font-face { src: url(crke.woff2) }", type="text/css")
    site.add("/stara.png", status=301, headers={"Location": "/nova.png"})
    parts = '<link rel=stylesheet href=/s/a.css><img src=stara.png srcset="v,1.png 2x"><a href=/drugam>x</a>'
    link = snap(site.add("/", ARTICLE + parts))
    assert (link.state, link.method, link.warnings, link.name) == ("done", "fetch", [], "Lutke v mestu")
    wanted = "/ /s/a.css /s/b.css /s/crke.woff2 /ozadje.png /stara.png /nova.png /v,1.png"
    assert paths_in(link, site) == set(wanted.split())
    assert archive.search("lutkovna gledalisca").urls == [site.url()]


def test_a_file_is_kept_as_it_is(snap, site):
    body = bytes(range(256)) * 40
    link = snap(site.add("/podatki.bin", body, type="application/octet-stream"))
    assert link.method == "file"
    assert open_payload(captures_in(link).get()).read(10**6) == body


def test_a_site_that_sets_a_cookie_and_redirects_to_itself_is_captured(snap, site):
    def door(request):
        if request.headers["Cookie"]:
            return 200, {"Content-Type": "text/html; charset=utf-8"}, ARTICLE
        return 302, {"Set-Cookie": "a=1", "Location": "/"}, ""

    link = snap(site.add("/", door))
    assert (link.name, link.warnings) == ("Lutke v mestu", [])


@pytest.mark.parametrize(
    ("status", "body", "warnings"),
    [
        (503, ARTICLE, ["error"]),
        (200, "<title>Stran ne obstaja</title><p>Iskane vsebine žal nismo našli, poskusite z iskalnikom.", ["error"]),
        (200, "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue", ["error"]),
        (200, "<p>Za nadaljevanje potrebujemo vaše soglasje za piškotke.</p><button>Sprejmi vse</button>", ["consent"]),
        (200, "<div id=app></div>", ["empty"]),
        (200, "<nav>Domov</nav><main>Nalaganje …</main>", ["loading"]),
        (200, ARTICLE + "<footer>Uporabljamo piškotke.</footer>", []),
        (200, "<title>500 let reformacije</title><p>" + "Pisali so o knjigah. " * 5, []),
        (200, "<title>Cookies not found</title>" + "<p>How cookies work on the web, and why.</p>" * 100, []),
    ],
    ids=["status", "soft", "robots", "consent", "empty", "loading", "footer", "number", "essay"],
)
def test_the_author_is_warned_of_a_page_that_is_not_the_one_meant(snap, site, status, body, warnings):
    assert snap(site.add("/", body, status=status)).warnings == warnings


def test_a_failure_names_its_cause_and_leaves_no_file(snap, site, settings):
    settings.HRAMBA_SNAPSHOT_MIB = settings.HRAMBA_SNAPSHOT_SECONDS = 1
    large = snap(site.add("/velika", b"x" * 1_100_000))
    slow = snap(site.add("/pocasna", lambda request: time.sleep(1.5) or (200, {}, "")))
    assert (large.state, slow.state) == ("failed", "failed")
    assert "too large" in large.reason and "in time" in slow.reason
    assert not snapshot_path(large.code).exists()


def test_a_picture_past_the_size_limit_is_left_out_with_a_warning(snap, site, settings):
    settings.HRAMBA_SNAPSHOT_MIB = 1
    site.add("/a.png", b"x" * 1_100_000, type="image/png")
    link = snap(site.add("/", ARTICLE + "<img src=a.png>"))
    assert (paths_in(link, site), link.warnings) == ({"/"}, ["incomplete"])


def test_a_page_too_deep_to_parse_is_kept_with_a_warning(snap, site):
    link = snap(site.add("/", "<div>" * 50_000))
    assert (link.state, link.warnings) == ("done", ["incomplete"])


def test_a_page_cannot_make_the_archive_fetch_from_a_private_address(snap, site, settings):
    settings.HRAMBA_FETCH_ALLOW = [ip_network("127.0.0.1/32")]
    with raw_server(reply(), "127.0.0.2") as closed:
        assert snap(site.add("/", f"{ARTICLE}<img src={closed.url}/a.png>")).state == "done"
        assert "not a public address" in snap(closed.url).reason
    assert closed.connections == 0


@pytest.mark.parametrize("url", ["http://[", "javascript:alert(1)", "file:///a", " ", "a.localhost/" + "x" * 8000])
def test_what_is_no_web_address_gets_a_message_and_no_code(snap, url):
    with pytest.raises(Refusal):
        snap(url)
    assert not Link.objects.exists()


def test_with_fetching_off_no_snapshot_is_ordered(snap, site, settings):
    settings.HRAMBA_FETCH = "off"
    with pytest.raises(Refusal, match="switched off"):
        snap()
    assert not site.requests


def test_the_quota_counts_snapshots_but_not_failures_or_librarians(snap, site, settings, librarian):
    settings.HRAMBA_SNAPSHOT_QUOTA = 1
    assert snap(site.add("/krog", status=302, headers={"Location": "/krog"})).state == "failed"
    snap()
    with pytest.raises(Refusal, match="quota"):
        snap()
    assert snap(author=librarian).state == snap(author=librarian).state == "done"
