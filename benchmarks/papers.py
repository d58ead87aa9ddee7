"""How many addresses are read right from papers that Chromium and LibreOffice printed.

The rules were set on the seeds below 2,000 and on the real addresses with an even checksum. This uses the others.
"""

import gzip
import html
import re
import sys
import time
import zlib
from collections import Counter, defaultdict

from benchmarks.setup import print_table, scratch_folder, shared_data, start_django

FIRST_SEED, SEEDS = 2000, 48
FOR_EACH_HOST = 5
LINK = re.compile(r'href="(https?://[\w.-]+\.[a-z]{2,}/[-\w/.?&=%#;,+~:@]{0,200}[\w/])"', re.ASCII)


def real_addresses(parity: int) -> tuple[str, ...]:
    """Return half of the addresses that real pages link to, a few of each host."""
    files = [*shared_data("slovene").glob("*.warc.gz"), *shared_data("metadata/pages").rglob("*.html*")]
    by_host = defaultdict(set)
    for path in files:
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for url in map(html.unescape, LINK.findall(body.decode(errors="ignore"))):
            if zlib.crc32(url.encode()) % 2 == parity and url.isascii():
                by_host[url.split("/")[2]].add(url)
    chosen = (sorted(urls, key=lambda url: zlib.crc32(url.encode()))[:FOR_EACH_HOST] for urls in by_host.values())
    return tuple(sorted(url for urls in chosen for url in urls))


def main() -> None:
    start_django(database=False)
    from perma.papers.mentions import source_key
    from perma.papers.reader import read_paper
    from tests.papers import MadeUpPaper, print_papers

    real = real_addresses(1)
    papers = [
        MadeUpPaper(seed, printer, 1 + seed % 2, seed // 2 % 3 == 0, addresses=real if seed // 6 % 2 else ())
        for seed in range(FIRST_SEED, FIRST_SEED + (int(sys.argv[1]) if sys.argv[1:] else SEEDS))
        for printer in ("chromium", "office")
    ]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds = 0.0
    for paper, pdf in print_papers(papers, scratch_folder()).items():
        started = time.process_time()
        found = read_paper(pdf).addresses
        seconds += time.process_time() - started
        right, first = set(map(source_key, paper.urls)), {source_key(address.url) for address in found}
        tried = first | {source_key(reading) for address in found for reading in address.alternatives}
        overflows = paper.printer == "chromium" and not paper.wrap
        kind = "with" if paper.linked else "without, and long addresses overflow" if overflows else "without"
        counts[kind].update(
            papers=1,
            whole=first == right,
            addresses=len(paper.urls),
            first=len(first & right),
            tried=len(tried & right),
            doubtful=sum(bool(address.alternatives) for address in found),
        )
    columns = {
        "papers": "papers", "whole": "with all rows right", "addresses": "addresses", "first": "right",
        "tried": "right in some reading", "doubtful": "shown as doubtful",
    }  # fmt: skip
    rows = [(kind, *(counted[name] for name in columns)) for kind, counted in sorted(counts.items())]
    print_table(("link annotations", *columns.values()), rows)
    print(f"A paper takes {seconds / len(papers):.2f} s of processor time.\n")


if __name__ == "__main__":
    main()
