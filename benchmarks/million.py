"""Search with facets by HTTP, on PostgreSQL and Elasticsearch with 100,000 and 1,000,000 pages. It runs on request.

Loading takes a quarter of an hour, so the corpora stay on the test servers for the next run. Start the search server
with TEST_JAVA_OPTIONS="-Xms4g -Xmx4g", as the tests' own options keep it small and slow.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import httpx

from benchmarks import corpus
from benchmarks.measurement import milliseconds, p95, serving
from benchmarks.servers import server
from benchmarks.setup import print_table
from benchmarks.targets import Target, print_targets
from tests.installations import MANAGE, Installation

SIZES = (100_000, 1_000_000)
QUERIES, WARM_UP = 200, 100
MAX_MILLISECONDS, MAX_GROWTH = 300, 3


def loaded(pages: int) -> Installation:
    kept = Path(tempfile.gettempdir(), f"hramba-million-{pages}", "servers.json")
    if not kept.exists():
        shutil.rmtree(kept.parent, ignore_errors=True)
    installation = Installation(kept.parent)
    if not kept.exists():
        installation.use_postgres(server("postgres"))
        installation.use_search_server(server("elasticsearch"))
        installation.env["HRAMBA_SEARCH_SHARDS"] = "2"
        installation.run("ingest", corpus.write_pages(installation.folder / "one.warc.gz", 1))
        load = f"from benchmarks.bulk_corpus import load; load({pages})"
        subprocess.run([sys.executable, MANAGE, "shell", "--no-imports", "-c", load], env=installation.env, check=True)
        kept.write_text(
            json.dumps({name: installation.env[name] for name in ("HRAMBA_DATABASE_URL", "HRAMBA_SEARCH_URL")})
        )
    installation.env |= json.loads(kept.read_text()) | {"HRAMBA_REQUESTS_PER_MINUTE": str(10**9)}
    installation.run("rule", "list")
    return installation


def times(installation: Installation, match: str) -> list[float]:
    """Each query is asked once, of a server that has forgotten its answers."""
    paths = [f"/search?match={match}&q={quote(query)}" for query in dict.fromkeys(corpus.queries(WARM_UP + QUERIES))]
    with serving(installation) as client:
        milliseconds(client, paths[:WARM_UP])
        httpx.post(f"{installation.env['HRAMBA_SEARCH_URL']}/_cache/clear?request=true", timeout=60).raise_for_status()
        return milliseconds(client, paths[WARM_UP:])


def main() -> None:
    small, large = sizes = tuple(map(int, sys.argv[1:])) or SIZES
    installations = {pages: loaded(pages) for pages in sizes}
    rows, targets = [], []
    for match in ("all", "best"):
        taken = {pages: times(installation, match) for pages, installation in installations.items()}
        rows += [(match, f"{pages:,}", round(statistics.median(own)), round(p95(own))) for pages, own in taken.items()]
        slow, growth = p95(taken[large]), p95(taken[large]) / p95(taken[small])
        what = f"search with facets by HTTP, match={match}, {large:,} pages in Elasticsearch"
        targets += [
            Target(what, f"p95 {slow:.0f} ms", f"under {MAX_MILLISECONDS}", slow < MAX_MILLISECONDS),
            Target(f"the same against {small:,} pages", f"{growth:.2f} ×", f"{MAX_GROWTH} ×", growth <= MAX_GROWTH),
        ]
    print_table(("match", "pages", "median, ms", "p95, ms"), rows)
    print_targets(targets)


if __name__ == "__main__":
    main()
