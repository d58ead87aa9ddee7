"""More workers, more pages, a huge record, and search over 100,000 documents."""

import random
import statistics
import sys
import time
from subprocess import check_output
from urllib.parse import quote

from benchmarks import corpus
from benchmarks.ingest import start_up
from benchmarks.measuring import cost_of, milliseconds, new_installation, p95, serving, size_of, verdict
from benchmarks.setup import print_table, scratch_folder
from tests.installations import MANAGE, Installation

PAGES = 10_000
WARM_UP = 20

Row = tuple[str, str, str, str]


def ingests(installation: Installation) -> list[Row]:
    """Leaves the large corpus in `installation`."""
    small, large = (corpus.write_pages(scratch_folder() / "made.warc.gz", count) for count in (PAGES, 10 * PAGES))
    starts = {cores: start_up(cores) for cores in (1, 2)}
    one, two = (
        cost_of(new_installation(), "ingest", small, "--workers", cores, cores=cores).less(starts[cores])
        for cores in (1, 2)
    )
    tenfold = cost_of(installation, "ingest", large, "--workers", 2, cores=2).less(starts[2])
    speed, slower, larger = one.wall / two.wall, tenfold.wall / two.wall, tenfold.memory / two.memory
    shares = [size_of(installation.home / name) / size_of(large) for name in ("hramba.sqlite3", "index")]
    return [
        (
            "two workers on two cores against one on one, one file",
            f"{speed:.2f} ×",
            "at least 1.7",
            verdict(speed >= 1.7),
        ),
        ("10 × the pages: time", f"{slower:.1f} × ({tenfold.wall:.0f} s)", "at most 11", verdict(slower <= 11)),
        (
            "10 × the pages: memory",
            f"{larger:.2f} × ({tenfold.memory / 1e6:.0f} MB)",
            "at most 1.5",
            verdict(larger <= 1.5),
        ),
        ("database and index, as shares of that WARC", "{:.0%} and {:.0%}".format(*shares), "", ""),
    ]


def huge_record() -> Row:
    crawl = corpus.write_huge_page(scratch_folder() / "huge.warc", 2 * 10**9)
    memory = cost_of(new_installation(), "ingest", crawl, "--in-place").memory / 1e6
    crawl.unlink()
    return "a 2 GB record of HTML: memory", f"{memory:.0f} MB", "under 500", verdict(memory < 500)


def requests(installation: Installation) -> list[Row]:
    installation.python("from ingest.jobs.running import run_now; run_now('frequencies')")
    ids = installation.python(
        "from ingest.archive.models import Document as D; print(*D.objects.values_list('id', flat=True))"
    )
    pages = {
        ("search page with facets and snippets", 200): [
            f"/search?q={quote(one)}" for one in corpus.queries(300 + WARM_UP)
        ],
        ("similar pages", 300): [
            f"/documents/{one}/similar" for one in random.Random(5).sample(ids.split(), 100 + WARM_UP)
        ],
    }
    rows = []
    with serving(installation) as client:
        for (name, target), paths in pages.items():
            taken = milliseconds(client, paths)[WARM_UP:]
            measured = f"p95 {p95(taken):.0f} ms, median {statistics.median(taken):.0f}"
            rows.append(
                (
                    f"{name}, {10 * PAGES:,} documents, by HTTP",
                    measured,
                    f"under {target}",
                    verdict(p95(taken) < target),
                )
            )
    return rows


def help_time() -> Row:
    start = time.monotonic()
    check_output([sys.executable, MANAGE, "--help"])
    seconds = time.monotonic() - start
    return "`hramba --help`", f"{seconds:.2f} s", "under 0.5", verdict(seconds < 0.5)


def main() -> None:
    large = new_installation()
    print_table(["what", "measured", "target", ""], [*ingests(large), huge_record(), *requests(large), help_time()])


if __name__ == "__main__":
    main()
