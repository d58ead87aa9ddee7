"""The demo's sites as they stood on a given day. Each is a TOML file in `sites/`, whose texts are templates."""

import tomllib
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from django.template import Context, Engine

from portal.demo.sample_pdf import leaflet_pdf

SITES = Path(__file__).with_name("sites")

File = tuple[str, str, bytes]
"""Address, content type and body."""


def files_on(day: date) -> Iterator[File]:
    for path in sorted(SITES.glob("*.toml")):
        yield from _site_files(f"https://{path.stem}.example", tomllib.loads(path.read_text(encoding="utf-8")), day)


def _site_files(origin: str, site: dict[str, Any], day: date) -> Iterator[File]:
    engine = Engine(dirs=[str(SITES)])
    pages = [page | {"price": _price(page, day)} for page in site["pages"] if page["published"] <= day]
    context = Context({"site": site, "origin": origin, "pages": pages, "year": day.year}, use_l10n=False)
    for page in pages:
        with context.push(page=page):
            context["body"] = engine.from_string(page["body"]).render(context)
            html = engine.get_template("page.html").render(context)
        yield origin + page["path"], "text/html; charset=utf-8", html.encode()
    yield f"{origin}/style.css", "text/css", engine.get_template("style.css").render(context).encode()
    for name, shapes in site["pictures"].items():
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 300" width="960" height="300">{shapes}</svg>'
        yield f"{origin}/{name}.svg", "image/svg+xml", svg.encode()
    for leaflet in site.get("leaflets", ()):
        pdf = leaflet_pdf(leaflet["title"], site["name"], leaflet["text"].splitlines())
        yield origin + leaflet["path"], "application/pdf", pdf


def _price(page: dict[str, Any], day: date) -> dict[str, str] | None:
    if amount := page.get("prices", {}).get(str(day.year)):
        return {"amount": f"{amount:.2f}", "shown": f"{amount:_.2f} €".replace(".", ",").replace("_", ".")}
    return None
