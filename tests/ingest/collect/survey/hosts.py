"""Any number of made-up hosts on one loopback server. Names under .localhost are never looked up."""

import random
import time
from collections import namedtuple

from tests.warcs import HTML

Asked = namedtuple("Asked", "host path at agent")
WORDS = [
    "knjiga",
    "reka",
    "gora",
    "mesto",
    "šola",
    "vrt",
    "kruh",
    "vino",
    "morje",
    "gozd",
    "cesta",
    "most",
    "polje",
    "trg",
    "hiša",
    "okno",
    "miza",
    "luč",
    "zvezda",
    "veter",
    "sneg",
    "dež",
    "jabolko",
    "konj",
    "ptica",
    "riba",
    "čebela",
    "med",
    "sir",
    "mleko",
    "pesem",
    "ples",
    "slika",
    "igra",
    "delo",
    "pot",
    "dom",
    "grad",
    "jezero",
    "dolina",
]


def prose(seed, words=60):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def html(title, text, *links):
    return f"<title>{title}</title><p>{text}</p>" + "".join(f'<a href="{link}">naprej</a>' for link in links)


class Hosts:
    def __init__(self, site):
        self.site, self.pages, self.asked = site, {}, []
        site.add("/robots.txt", self._answer)
        site.add("/", self._answer)

    def domain(self, name):
        return f"{name}.localhost:{self.site.port}"

    def url(self, name, path="/"):
        return f"http://{self.domain(name)}{path}"

    def add(self, name, path, body="", *, status=200, type=HTML, **headers):
        """`body` may be a function of the request that gives status, headers and body."""
        fixed = (status, {"Content-Type": type, **headers}, body)
        self.pages[name, path] = body if callable(body) else lambda request: fixed
        self.site.add(path, self._answer)

    def live(self, name, *links):
        self.add(name, "/", html(name, prose(name), "/o-nas", *links))
        self.add(name, "/o-nas", html("O nas", prose(f"{name} o nas"), "/globlje"))
        self.add(name, "/globlje", html("Globlje", prose(f"{name} globlje")))

    def paths(self, name):
        return [request.path for request in self.asked if request.host == name]

    def _answer(self, request):
        name = request.headers["Host"].partition(".localhost")[0]
        self.asked.append(Asked(name, request.path, time.monotonic(), request.headers["User-Agent"]))
        page = self.pages.get((name, request.path))
        return page(request) if page else (404, {"Content-Type": HTML}, "<h1>Ni najdeno</h1>")
