"""Replay in a real browser, and by clients that others wrote, against one real server."""

import json
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from perma.replay import wabac
from tests import needs, warcs
from tests.installations import Installation
from tests.sites import Site

REAL_PAGES = {
    "pywb/warcs/iana.warc.gz": "http://www.iana.org/",
    "webarchive-discovery/gov.uk-revisit-warcs": "http://data.gov.uk/",
    "webarchive-discovery/wikipedia-mona-lisa": "http://en.wikipedia.org/wiki/Mona_Lisa",
}
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><rect width="40" height="40"/>{}</svg>'
SNOOP = (
    "document.documentElement.setAttribute('data-ran', document.cookie);"
    "fetch('{portal}/account', {{credentials: 'include'}}).then(() => document.title = 'called', () => {{}});"
    "new WebSocket('{socket}')"
)
APP = """<h1>Vreme</h1><p id=now></p><a href="/jutri">Jutri</a><script>
fetch('/data.json?_=' + Date.now()).then(answer => answer.json()).then(data => now.textContent = data.text)
</script>"""


def records(live, portal):
    """The pages are those of a server that still runs, so any request that escapes the archive arrives there."""
    snoop = SNOOP.format(portal=portal, socket=live.url("/socket").replace("http", "ws"))
    tricky = f"""<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'">
        <base href="{live.url("/assets/")}"><meta http-equiv=refresh content="0; url=../next">
        <link rel=preconnect href="{live.url()}"><link rel=stylesheet href=a.css integrity=sha256-AAAA crossorigin>
        <h1>Naslov</h1><img srcset="w_40,h_40/a.svg 1x, lost.svg 2x"><img src="{live.url("/lost.png")}" hidden>
        <iframe src=inner></iframe><script>{snoop}</script>"""
    pages = {
        "/tricky": (tricky, warcs.HTML),
        "/next": ("<h1>Naprej</h1>", warcs.HTML),
        "/assets/inner": ("<h2>Znotraj</h2>", warcs.HTML),
        "/assets/a.css": (f'@import "{live.url("/b.css")}"; h1 {{ background: url(w_40,h_40/a.svg) }}', "text/css"),
        "/b.css": ("h1 { color: rgb(1, 2, 3) }", "text/css"),
        "/assets/w_40,h_40/a.svg": (SQUARE.format(""), "image/svg+xml"),
        "/snoop.svg": (SQUARE.format(f"<script>{snoop}</script>"), "image/svg+xml"),
        "/snoop": (f"<h1>Vohun</h1><script>{snoop}</script>", warcs.HTML),
        "/app": (APP, warcs.HTML),
        "/jutri": ("<h1>Dež</h1>", warcs.HTML),
        "/data.json?_=1577934245000": ('{"text": "Sončno"}', "application/json"),
    }
    yield from (warcs.response(live.url(path), body, type=type) for path, (body, type) in pages.items())
    yield from (warcs.response(live.url("/next"), f"<h1>{year}</h1>", time=year) for year in ("2010", "2015"))


@pytest.fixture(scope="module")
def live():
    yield (site := Site())
    site.stop()


@pytest.fixture(scope="module")
def served(tmp_path_factory, _new_home, live):
    installation = Installation(tmp_path_factory.mktemp("replay"))
    shutil.copytree(_new_home, installation.home, dirs_exist_ok=True)
    installation.env["HRAMBA_WABAC_FOLDER"] = str(installation.folder / "share")
    installation.run("ingest", warcs.write(installation.folder / "own.warc.gz", *records(live, installation.url)))
    installation.serve()
    yield installation
    installation.close()


@pytest.fixture
def answered(page, live):
    """The addresses that the browser got an answer from, or tried the network for."""
    urls = []
    page.on("response", lambda response: urls.append(response.url))
    page.on("requestfailed", lambda request: request.failure == "csp" or urls.append(request.url))
    live.requests.clear()
    return urls


def hosts(urls):
    return {urlsplit(url).hostname for url in urls if url.startswith("http")}


def test_real_pages_show_with_their_styles_and_pictures_and_nothing_from_the_live_web(served, page):
    served.run("ingest", *(needs.shared_data(f"warcs/{name}") for name in REAL_PAGES), "--workers", "1")
    asked, loaded = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("response", lambda response: response.ok and loaded.append(response))
    for url in REAL_PAGES.values():
        loaded.clear()
        page.goto(f"{served.url}/web/2014/{url}")
        kinds = {response.request.resource_type for response in loaded if "/web/" in response.url}
        assert {"stylesheet", "image"} <= kinds, url
        assert page.frames[1].evaluate("getComputedStyle(document.body).margin") != "8px", url
    assert hosts(asked) == {"hramba.localhost"}


def test_a_tricky_page_renders_from_the_archive_and_its_links_stay_there(served, page, live, answered):
    page.goto(f"{served.url}/web/2020/{live.url('/tricky')}")
    frame = page.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(frame.locator("img").first).to_have_js_property("naturalWidth", 40)
    expect(frame.frame_locator("iframe").locator("h2")).to_have_text("Znotraj")
    frame.get_by_role("link").click()
    page.wait_for_url(f"{served.url}/web/{warcs.TIME}/{live.url('/next')}")
    page.get_by_label("Previous capture").click()
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("2015")
    assert hosts(answered) == {"hramba.localhost"} and not live.requests


def test_archived_scripts_do_not_run_at_the_portal(served, page, live, answered):
    for mode in ("id_", "if_", "im_"):
        for path in ("/snoop", "/snoop.svg", "/tricky"):
            page.goto(f"{served.url}/web/2020{mode}/{live.url(path)}")
            assert page.evaluate("[origin, document.documentElement.getAttribute('data-ran')]") == ["null", None]
    assert hosts(answered) == {"hramba.localhost"} and not live.requests


def test_a_page_that_builds_itself_runs_on_the_replay_origin_and_reaches_nothing_else(served, page, live, answered):
    served.run("wabac", needs.tool(f"wabac/webrecorder-wabac-{wabac.VERSION}.tgz"))
    page.context.add_cookies([{"name": "portal", "value": "secret", "url": served.url}])
    page.goto(f"{served.local}/web/2020/{live.url('/app')}")
    expect(page.frame_locator("iframe").locator("#now")).to_be_empty()
    page.get_by_role("link", name="Interactive view").click()
    running = page.frame_locator("iframe").frame_locator("iframe")
    expect(running.locator("#now")).to_have_text("Sončno", timeout=60_000)
    running.get_by_role("link", name="Jutri").click()
    page.wait_for_url(f"{served.url}/web/{warcs.TIME}go_/{live.url('/jutri')}")
    expect(running.locator("h1")).to_have_text("Dež", timeout=60_000)

    page.goto(f"{served.url}/web/2020go_/{live.url('/snoop')}")
    expect(running.locator("html")).to_have_attribute("data-ran", "", timeout=60_000)
    page.wait_for_load_state("networkidle")
    assert f"{served.url}/account" not in answered and not live.requests


COMPONENTS = """<!doctype html><meta charset=utf-8><title>Zakon</title><link rel=stylesheet href=/zakon.css>
<h1>Nalaganje …</h1><input id=word><input id=secret type=password><canvas id=chart></canvas>
<div style=height:3000px></div><x-act><b slot=term>osem dni</b></x-act><div style=height:3000px></div>
<x-note><template shadowrootmode=closed>Opomba zakonodajalca</template></x-note>
<script>
customElements.define("x-act", class extends HTMLElement {});
setTimeout(() => {
  document.querySelector("h1").textContent = location.hash == "#/zakon/7" ? "Zakon o kozolcih" : "Naslovnica";
  const outer = document.querySelector("x-act").attachShadow({mode: "open"}), sheet = new CSSStyleSheet();
  outer.innerHTML = "<x-article><slot name=term></slot></x-article>";
  const inner = outer.firstChild.attachShadow({mode: "open"});
  inner.innerHTML = "<p id=clen-20>Rok je <slot></slot> od vročitve.</p><img src=/znak.svg><a href=/next>Naprej</a>";
  sheet.replaceSync("p { color: rgb(0, 0, 255) }");
  inner.adoptedStyleSheets = [sheet];
  document.styleSheets[0].insertRule("h1 { color: rgb(1, 2, 3) }");
  word.value = "kozolec", secret.value = "skrivnost", chart.getContext("2d").fillRect(0, 0, 9, 9);
}, 1000)
</script>"""


def test_a_snapshot_of_components_under_a_route_opens_at_its_pinpoint_in_both_views(served, page, live):
    served.run("wabac", needs.tool(f"wabac/webrecorder-wabac-{wabac.VERSION}.tgz"))
    live.add("/zakon.css", "x-act:not(:defined) { display: none }", type="text/css")
    live.add("/znak.svg", SQUARE.format(""), type="image/svg+xml")
    url = live.add("/zakon", COMPONENTS) + "#/zakon/7"
    link = served.json("snapshot", url)
    assert link["warnings"] == []
    for words in ('"rok je osem dni"', "opomba zakonodajalca"):
        assert [hit["url"] for hit in served.json("search", words)["hits"]] == [url]
    live.requests.clear()

    still = page.frame_locator("iframe")
    for address, view in (("#clen-20", still), ("?view=interactive&at=clen-20", still.frame_locator("iframe"))):
        page.goto(link["link"] + address)
        expect(view.locator("h1")).to_have_text("Zakon o kozolcih", timeout=60_000)
        expect(view.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(view.locator("p#clen-20")).to_be_in_viewport(timeout=60_000)
        expect(view.locator("p#clen-20")).to_have_css("color", "rgb(0, 0, 255)")
        expect(view.locator("x-act img")).to_have_js_property("naturalWidth", 40)
        expect(view.locator("#word")).to_have_value("kozolec")

    page.goto(f"{link['link']}?quote=Rok je osem dni od")
    expect(still.locator("mark")).to_have_count(3)
    expect(still.locator("p#clen-20")).to_be_in_viewport(timeout=60_000)
    expect(still.locator("#secret")).to_have_value("")
    expect(still.locator("img#chart")).to_have_js_property("naturalWidth", 300)
    assert still.get_by_role("link").get_attribute("href").startswith("/web/") and not live.requests


CLIENTS = """
import datetime, json, sys, cdx_toolkit, cdx_toolkit.myrequests, memento_client
archive, url = sys.argv[1:]
cdx_toolkit.myrequests.retry_info["default"]["minimum_interval"] = 0
fetcher = cdx_toolkit.CDXFetcher(source=f"{archive}/cdx", wb=f"{archive}/web")
client = memento_client.MementoClient(timegate_uri=f"{archive}/web/", check_native_timegate=False)
mementos = client.get_memento_info(url, datetime.datetime(2016, 1, 1))["mementos"]
print(json.dumps({
    "texts": [capture.text for capture in fetcher.iter(url + "*", filter=["=status:200"], to="2019")],
    "closest": fetcher.get(url, closest="2016", limit=1)[0]["timestamp"],
    "years": {name: memento["datetime"].year for name, memento in mementos.items()},
}))
"""


def test_cdx_toolkit_and_memento_client_work_against_the_server(served, live):
    command = [needs.tool("archive-clients/bin/python"), "-c", CLIENTS, served.local, live.url("/next")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "texts": ["<h1>2010</h1>", "<h1>2015</h1>"],
        "closest": "20150101000000",
        "years": {"closest": 2015, "first": 2010, "prev": 2010, "next": 2020, "last": 2020},
    }
