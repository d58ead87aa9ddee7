"""The still view of large pages by HTTP, beside parsing and serialising them with no rewriting."""

import statistics
import time

from resiliparse.parse.html import HTMLTree

from benchmarks.measurement import milliseconds, new_installation, serving
from benchmarks.setup import print_table, scratch_folder
from tests import warcs

PARTS, VIEWS = 20_000, 9
PAGES = {
    "links": '<li><a href="/clanek/{0}/naslov?stran={0}">Povezava {0}</a>',
    "pictures": '<img src="slike/{0}.png" alt="Slika {0}">',
    "backgrounds": '<p style="background:url(slike/{0}.png)">Slika {0}',
}


def bare_milliseconds(html: str) -> float:
    start = time.perf_counter()
    str(HTMLTree.parse(html))
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    pages = {name: "".join(map(part.format, range(PARTS))) for name, part in PAGES.items()}
    records = (warcs.response(f"https://x.example/{name}", html) for name, html in pages.items())
    installation = new_installation()
    installation.run("ingest", warcs.write(scratch_folder() / "large.warc.gz", *records))
    rows = []
    with serving(installation) as client:
        for name, html in pages.items():
            # Another year gives other paths, so each is a first view. One connection stays with one process.
            paths = [f"/web/{2000 + year}if_/https://x.example/{name}" for year in range(VIEWS)]
            first, again = (statistics.median(milliseconds(client, paths)) for _round in range(2))
            bare = statistics.median(bare_milliseconds(html) for _view in range(VIEWS))
            rows.append((name, f"{bare:.0f}", *(f"{taken:.0f} ({taken / bare:.1f} ×)" for taken in (first, again))))
    print_table([f"a page with {PARTS:,}", "parsing alone, ms", "first view, ms", "later views, ms"], rows)


if __name__ == "__main__":
    main()
