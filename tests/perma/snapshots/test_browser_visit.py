import json
from ipaddress import ip_network

import pytest
import trustme

from ingest.archive.payloads import open_payload
from ingest.collect.fetch.browser import PROGRAMS
from perma.links.lookup import captures_in
from perma.links.snapshot_files import PRINT, SCREENSHOT, pictures_of
from perma.snapshots import settling
from tests.ingest.collect.fetch.authorities import HOST, issue, presenting, trusted_root
from tests.ingest.collect.fetch.servers import raw_server, reply, tls_for, trust
from tests.links import ARTICLE
from tests.needs import program

APP = """<!doctype html><title>Program</title><style id=css></style><main></main>
<div style="position:fixed;bottom:0">Stran uporablja piškotke. <button>V redu</button></div>
<div style="height:4000px"></div><img loading=lazy src=/spodaj.png width=9 height=9><img src=%s/a.png><img src=%s/a.png>
<script>
css.sheet.insertRule("main { color: rebeccapurple }");
fetch("/api", {method: "POST", body: "dan=1"}).then(answer => answer.json())
  .then(found => document.querySelector("main").textContent = found.text + location.hash);
</script>"""


@pytest.fixture(autouse=True)
def with_browser(snap, settings):
    settings.HRAMBA_CHROMIUM = program(*PROGRAMS)


def test_a_page_that_scripts_build_is_kept_with_all_that_they_fetched(
    snap, site, settings, archive, monkeypatch, tmp_path
):
    settings.HRAMBA_FETCH_ALLOW = [ip_network("127.0.0.1/32")]
    trust(authority := trustme.CA(), monkeypatch, tmp_path)
    text = "Nocoj bodo v lutkovnem gledališču uprizorili pravljico o zlati ptici. "
    site.add("/api", json.dumps({"text": text}), type="application/json")
    with (
        raw_server(reply(b"png"), tls=tls_for(authority, "127.0.0.1")) as safe,
        raw_server(reply(), "127.0.0.2") as shut,
    ):
        page = (200, {"Content-Type": "text/html; charset=utf-8"}, APP % (safe.url, shut.url))
        door = (302, {"Set-Cookie": "a=1", "Location": "/"}, "")
        link = snap(site.add("/", lambda request: page if request.headers["Cookie"] else door) + "#/spored")
    captures = captures_in(link)
    assert (link.method, link.warnings, shut.connections) == ("browser", [], 0)
    assert {(capture.method, capture.url) for capture in captures} >= {
        ("POST", site.url("/api")), ("GET", site.url("/spodaj.png")), ("GET", f"{safe.url}/a.png"),
    }  # fmt: skip
    assert [request.path for request in site.requests].count("/") == 2
    assert next(request for request in site.requests if request.path == "/api").headers["Cookie"] == "a=1"
    rendered = open_payload(captures.get(id=link.rendered_id)).read(10**6).decode()
    assert f"{text}#/spored" in rendered and "rebeccapurple" in rendered
    assert "<script" not in rendered and "piškotke" not in rendered
    assert archive.search("zlata ptica").urls == [site.url("/#/spored")]
    pictures = pictures_of(captures.get(id=link.capture_id))
    assert pictures[SCREENSHOT].startswith(b"\x89PNG") and pictures[PRINT].startswith(b"%PDF")


def test_a_page_that_a_script_leads_on_to_is_the_one_kept_and_needs_no_rendered_form(snap, site):
    site.add("/paket", b"PK", type="application/zip")
    site.add("/cilj", ARTICLE + "<script>setTimeout(() => location = '/paket', 100)</script>")
    link = snap(site.add("/", "<script>setTimeout(() => location = '/cilj', 100)</script>"))
    assert (captures_in(link).get(id=link.capture_id).url, link.rendered_id) == (site.url("/cilj"), "")
    assert (link.name, link.warnings) == ("Lutke v mestu", [])


def test_the_author_is_warned_when_a_script_puts_a_consent_wall_over_the_page(snap, site):
    wall = "<div style='position:fixed;inset:0;background:#fff'>We value your privacy <button>Agree</button></div>"
    script = f'<script>document.body.insertAdjacentHTML("beforeend", "{wall}")</script>'
    assert snap(site.add("/", ARTICLE * 40 + script)).warnings == ["consent"]


def test_a_page_that_hangs_the_browser_is_kept_without_it(snap, site, settings):
    settings.HRAMBA_SNAPSHOT_SECONDS = 4
    link = snap(site.add("/", ARTICLE + "<script>for (;;);</script>"))
    assert (link.state, link.method, link.warnings) == ("done", "fetch", ["incomplete"])


LAZY = """<div style=height:50000px></div><div id=far style="opacity:0;transition:1s" data-aos></div>
<div style=height:5000px></div>
<div id=box style="height:200px;overflow:auto"><div style=height:3000px></div></div>
<div style="width:400px;height:99px;overflow:hidden;display:flex">
<i style=min-width:3000px></i><i id=slide style=min-width:9px></i></div>
<iframe loading=lazy src=/okvir></iframe><div id=late></div><div id=feed></div><p id=more>Nalaganje …</p>
<dialog id=offer>Naročite se na e-novice <button>×</button></dialog>
<script type=application/ld+json>{"@type": "NewsArticle", "author": "Mojca Zupan"}</script>
<script>
setTimeout(() => offer.showModal(), 3000);
const get = path => fetch(path).then(answer => answer.text());
const seen = (element, act) => new IntersectionObserver(([entry]) => entry.isIntersecting && act()).observe(element);
let debounce;
onscroll = () => {
  clearTimeout(debounce);
  debounce = setTimeout(() => Math.abs(far.offsetTop - scrollY - 450) < 450 && (far.textContent = "daleč"), 200);
};
box.onscroll = () => box.scrollTop > 2700 && (box.firstChild.textContent = "škatla");
seen(slide, () => slide.textContent = "vrtiljak");
seen(more, () => get("/vir").then(html => feed.insertAdjacentHTML("beforeend", html)));
setTimeout(() => get("/pozno").then(text => late.textContent = text), 4000);
</script>"""
FRAME = """<div style=height:3000px></div><p id=end></p><script>
new IntersectionObserver(([entry]) => entry.isIntersecting && (end.textContent = "Kozolec")).observe(end)</script>"""


def test_what_comes_late_or_on_scrolling_is_kept_and_an_endless_feed_ends(snap, site, archive, monkeypatch):
    monkeypatch.setattr(settling, "MAX_ROUNDS", 4)
    site.add("/okvir", FRAME)
    site.add("/pozno", "pozno")
    site.add("/vir", "<p style=height:2000px>novica")
    link = snap(site.add("/", ARTICLE + "<p>Tako je pisalo v časopisu.</p>" * 50 + LAZY))
    rendered = open_payload(captures_in(link).get(id=link.rendered_id)).read(10**6).decode()
    assert [word for word in ("daleč", "škatla", "vrtiljak", "pozno", "novica") if f">{word}<" not in rendered] == []
    assert "opacity: 1 !important" in rendered and "Mojca Zupan" in rendered and "e-novice" not in rendered
    assert archive.search("kozolec").urls == [site.url("/okvir")]
    assert link.warnings == ["incomplete"]


def test_the_author_is_warned_of_a_page_that_never_loads_and_of_an_omitted_intermediate(snap, monkeypatch, tmp_path):
    monkeypatch.setattr(settling, "STALLED_SECONDS", 0)
    middle = issue("Middle", trusted_root(monkeypatch, tmp_path))
    with raw_server(reply(middle.der)) as issuer:
        tls = presenting(tmp_path, issue(HOST, middle, issuer_at=[issuer.url]))
        with raw_server(reply(f"{ARTICLE}<p>Loading…".encode()), tls=tls) as server:
            link = snap(server.url.replace("127.0.0.1", HOST))
    assert (link.method, link.warnings) == ("browser", ["loading", "intermediate"])
