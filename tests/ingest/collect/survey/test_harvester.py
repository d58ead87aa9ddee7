import io
import json
import socket
import threading
from collections import Counter
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command

from ingest.archive.models import Capture
from ingest.archive.payloads import open_payload
from tests.ingest.collect.survey.hosts import html, prose
from tests.installations import wait_for

TEMPLATE = "Stran {} gostuje pri ponudniku Oblaček. Lastnik še ni naložil vsebine, za pomoč pišite naši podpori."


@pytest.fixture
def harvest(archive, tmp_path):
    def run(domains, *options):
        path, out = tmp_path / "domains.txt", io.StringIO()
        path.write_text("\n".join(domains))
        call_command("harvest", path, "--json", "--delay=0", *options, stdout=out, stderr=io.StringIO())
        return {
            line["domain"].partition(".localhost")[0]: line for line in map(json.loads, out.getvalue().splitlines())
        }

    return run


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_two_hundred_domains_each_get_their_state(web, harvest, archive, closed_port):
    expected = {}
    for number in range(200):
        name, kind = f"d{number}", number % 10
        expected[name] = [*["live"] * 5, "parked", "parked", "redirect", "error", "unreachable"][kind]
        if kind < 5:
            web.live(name)
        elif kind == 5:
            web.add(name, "/", html(name, f"Domena {name}.si je naprodaj! Čebela, čebela, čebela."))
        elif kind == 6:
            web.add(name, "/", html("Čebela", TEMPLATE.format(web.domain(name)) + f" Oznaka {number}."))
        elif kind == 7:
            web.add(name, "/", status=301, Location=web.url("d0"))
        elif kind == 8:
            web.add(name, "/", "Napaka", status=500)
    dead = {name for name, state in expected.items() if state == "unreachable"}

    found = harvest([f"{name}.localhost:{closed_port}" if name in dead else web.domain(name) for name in expected])

    assert {name: line["state"] for name, line in found.items()} == expected
    assert Counter(line["cause"] for line in found.values() if line["state"] == "parked") == {
        "wording": 20,
        "lookalike": 20,
    }
    assert found["d0"]["pages"] == 2
    assert web.paths("d0") == ["/robots.txt", "/", "/o-nas"]
    assert web.url("d0") in found["d7"]["reason"] and "500" in found["d8"]["reason"]
    parked = [hit.document.placeholder for hit in archive.search("čebela", limit=500).hits]
    assert parked.count(True) == 40 and len(parked) > 100 and parked == sorted(parked)


def test_robots_txt_is_obeyed_and_the_harvest_names_itself(web, harvest):
    web.live("a", "/skrito/x", "/odprto")
    web.add(
        "a",
        "/robots.txt",
        "\ufeffUser-agent: hramba\nDisallow: /skrito\n\nUser-agent: *\nDisallow: /",
        type="text/plain",
    )
    web.add("a", "/skrito/x", "skrito")
    web.add("a", "/odprto", status=302, Location="/skrito/x")
    web.add("b", "/robots.txt", "User-agent: *\nDisallow: /", type="text/plain")
    web.add("c", "/robots.txt", status=503)

    found = harvest(map(web.domain, "abc"))

    assert web.paths("a") == ["/robots.txt", "/", "/o-nas", "/odprto"]
    assert web.paths("b") == web.paths("c") == ["/robots.txt"]
    assert [(found[name]["state"], found[name]["pages"]) for name in "bc"] == [("live", 0), ("error", 0)]
    assert all("Hramba" in request.agent for request in web.asked)


def test_each_host_is_paced_while_hosts_go_at_once(web, harvest):
    together = threading.Barrier(3, timeout=15)

    def home(request):
        together.wait()
        return 200, {"Content-Type": "text/html"}, html("Dom", prose(request.headers["Host"]), "/o-nas")

    for name in "abc":
        web.live(name)
        web.add(name, "/", home)
    web.add("c", "/robots.txt", "User-agent: *\nCrawl-delay: 0.5", type="text/plain")

    found = harvest(map(web.domain, "abc"), "--delay=0.2")

    assert [line["pages"] for line in found.values()] == [2, 2, 2]
    for name, pause in (("a", 0.2), ("b", 0.2), ("c", 0.5)):
        assert min(b.at - a.at for a, b in pairwise(request for request in web.asked if request.host == name)) >= pause


@pytest.mark.parametrize(
    ("options", "pages"), [(["--depth=0"], 1), ([], 2), (["--depth=2"], 3), (["--depth=2", "--pages=2"], 2)]
)
def test_it_goes_only_as_far_as_asked(web, harvest, options, pages):
    web.live("a")
    assert harvest([web.domain("a")], *options)["a"]["pages"] == pages == len(web.paths("a")) - 1


def test_it_takes_subdomains_and_what_pages_embed_but_no_other_domain(web, harvest):
    web.live("blog.a")
    web.live("b")
    links = (web.url("blog.a"), web.url("b"), "mailto:x@a.example", "javascript:void(0)", "http://[")
    web.add("a", "/", '<link rel="Stylesheet" href="s.css">' + html("A", prose("a"), *links))
    web.add("a", "/s.css", "body { background: url('slika.png') }", type="text/css")
    web.add("a", "/slika.png", b"\x89PNG", type="image/png")

    found = harvest([web.domain("a")])["a"]

    assert (found["pages"], found["subdomains"]) == (2, ["blog.a.localhost"])
    assert web.paths("a")[-2:] == ["/s.css", "/slika.png"] and not web.paths("b")


def test_unchanged_pages_become_revisits_that_replay(web, harvest):
    web.live("a")
    harvest([web.domain("a")])
    web.add("a", "/o-nas", html("O nas", "Novo besedilo"))
    harvest([web.domain("a")])

    def captures(path):
        return list(Capture.objects.filter(url=web.url("a", path)).order_by("time"))

    assert [capture.record_type for capture in captures("/") + captures("/o-nas")] == [
        "response",
        "revisit",
        "response",
        "response",
    ]
    assert b"".join(open_payload(captures("/")[1]).decoded()).decode() == html("a", prose("a"), "/o-nas")


def test_odd_home_pages_are_told_apart(web, harvest):
    def cookie_first(request):
        if "ok=1" in request.headers.get("Cookie", ""):
            return 200, {"Content-Type": "text/html"}, html("Piškotek", prose(1))
        return 302, {"Set-Cookie": "ok=1", "Location": "/"}, ""

    web.add("cookie", "/", cookie_first)
    web.add("loop", "/", status=302, Location="/")
    web.add("mail", "/", status=302, Location="mailto:x@a.example")
    web.add("refresh", "/", f'<META HTTP-EQUIV="Refresh" CONTENT="0; URL={web.url("cookie")}">')
    web.add("inner", "/", status=301, Location=web.url("www.inner", "/sl/"))
    web.add("www.inner", "/sl/", html("Notri", prose(2)))
    web.add("www.onlywww", "/", html("Samo www", prose(3)))
    web.add("blank", "/", "<html><body> </body></html>")
    web.add(
        "cp1250",
        "/",
        html("Dobrodošli", "Stran je še v izdelavi.").encode("cp1250"),
        type="text/html; charset=windows-1250",
    )
    web.add("deep", "/", "<p>" + prose(4) + "<div>" * 50_000)
    causes = {
        "cookie": "answers", "loop": "redirects", "mail": "bad_redirect", "refresh": "moved", "inner": "answers",
        "onlywww": "answers", "blank": "empty", "cp1250": "wording", "deep": "answers",
    }  # fmt: skip

    assert {name: line["cause"] for name, line in harvest(map(web.domain, causes)).items()} == causes


def test_aliases_of_a_real_site_and_shells_of_scripted_ones_are_not_parked(web, harvest):
    for number in range(6):
        web.add(f"alias{number}", "/", html("Podjetje", prose("podjetje"), "/cenik"))
        web.add(f"alias{number}", "/cenik", html("Cenik", prose("cenik")))
        shell = "<noscript>You need to enable JavaScript to run this app.</noscript><div></div><script>go()</script>"
        web.add(f"app{number}", "/", shell)
    found = harvest([web.domain(f"{kind}{number}") for kind in ("alias", "app") for number in range(6)])
    assert {line["state"] for line in found.values()} == {"live"}


def test_a_host_that_asks_for_mercy_is_left_alone(web, harvest):
    web.live("a", "/1", "/2")
    web.add("a", "/1", status=429)
    web.add("a", "/2", "dve")
    assert harvest([web.domain("a")])["a"]["state"] == "live"
    assert web.paths("a")[-1] == "/1"


def test_one_odd_server_costs_only_its_own_domain(web, harvest):
    web.add("odd", "/robots.txt", status=302, Location=f"/robots{'x' * 40_000}")
    web.live("a")
    assert [line["state"] for line in harvest(map(web.domain, ("odd", "a"))).values()] == ["error", "live"]


def test_the_guard_keeps_it_from_private_addresses(web, harvest, settings):
    web.live("a")
    settings.HRAMBA_FETCH_ALLOW = []
    found = harvest([web.domain("a")])["a"]
    assert (found["state"], found["cause"], web.site.requests) == ("unreachable", "not_public", [])


@pytest.mark.parametrize(
    ("option", "cause"), [("--depth=9", "depth is from 0 to 3"), ("--delay=nan", "delay of 0 to 60")]
)
def test_an_impossible_reach_is_refused(web, harvest, option, cause):
    with pytest.raises(CommandError, match=cause):
        harvest([web.domain("a")], option)


def test_a_killed_harvest_goes_on_where_it_stopped(web, installation, tmp_path):
    released = threading.Event()

    def held(request):
        released.wait(120)
        return 200, {"Content-Type": "text/html"}, html("Počasna", prose(0))

    web.live("a")
    web.add("slow", "/", held)
    web.live("z")
    path = tmp_path / "domains.txt"
    path.write_text("\n".join(map(web.domain, ("a", "slow", "z"))))
    arguments = ("harvest", path, "--hosts=1", "--delay=0", "--json")
    process = installation.start(*arguments)
    wait_for(lambda: web.paths("slow") and list(installation.home.glob("archive/files/*/*.warc.gz")), what="a part")
    installation.kill(process)
    released.set()

    lines = list(map(json.loads, installation.run(*arguments).stdout.splitlines()))

    assert [line["state"] for line in lines] == ["live"] * 3
    assert web.paths("a") == web.paths("z") == ["/robots.txt", "/", "/o-nas"]
    assert installation.json("search", "collection:survey")["total"] == 5


def test_a_page_cannot_steer_the_terminal_through_its_title(web, archive, tmp_path):
    web.add("prazna", "/", "<title>Welcome to nginx\x1b[2J\n!</title><p>It works.")
    (path := tmp_path / "domains.txt").write_text(web.domain("prazna"))
    for command in (["harvest", path, "--delay=0"], ["survey", "survey"]):
        call_command(*command, stdout=(out := io.StringIO()), stderr=io.StringIO())
        assert "\tparked\t" in out.getvalue() and "Welcome to nginx" in out.getvalue()
        assert "\x1b" not in out.getvalue()


def test_a_body_that_was_cut_is_archived_as_truncated(web, harvest, monkeypatch):
    monkeypatch.setattr("ingest.collect.fetch.politeness.MAX_BYTES", 2000)
    web.live("a", "/dolga")
    long = html("Dolga", prose("dolga", 2000))
    web.add("a", "/dolga", long)
    harvest([web.domain("a")])
    [cut] = Capture.objects.exclude(truncated="")
    assert (cut.url, cut.truncated, cut.status, cut.media_type) == (web.url("a", "/dolga"), "length", 200, "text/html")
    assert b"".join(open_payload(cut).decoded()) == long.encode()[:2000]
