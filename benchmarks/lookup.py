"""Capture lookup and `id_` replay among 1,000,000 captures, beside pywb on the same file."""

import random
import statistics
import subprocess
from pathlib import Path

from benchmarks import corpus
from benchmarks.measuring import answering, cost_of, milliseconds, new_installation, serving, size_of, verdict
from benchmarks.setup import print_table, scratch_folder
from tests.installations import Installation, free_port
from tests.needs import TOOLS

CAPTURES = 1_000_000
ROUNDS, REQUESTS = 6, 100


def start_pywb(installation: Installation, crawl: Path, port: int) -> None:
    subprocess.run([Path(__file__).with_name("install-pywb")], check=True)
    collection = installation.folder / "collections" / "all"
    for name in ("archive", "indexes"):
        (collection / name).mkdir(parents=True)
    (collection / "archive" / crawl.name).symlink_to(crawl)
    programs = TOOLS / "pywb" / "bin"
    subprocess.run(
        [programs / "cdx-indexer", "--sort", "--cdxj", "-o", collection / "indexes" / "all.cdxj", crawl], check=True
    )
    installation.launch("pywb", [programs / "pywb", "-d", installation.folder, "-b", "127.0.0.1", "-p", str(port)])


def main() -> None:
    installation, port, chance = new_installation(), free_port(), random.Random(6)
    crawl = corpus.write_pictures(scratch_folder() / "pictures.warc.gz", CAPTURES)
    ingest = cost_of(installation, "ingest", crawl, "--in-place")
    start_pywb(installation, crawl, port)
    taken: dict[tuple[str, str], list[float]] = {}
    with serving(installation) as ours, answering(f"http://127.0.0.1:{port}") as theirs:
        for _ in range(ROUNDS):
            urls = [corpus.picture_url(chance.randrange(CAPTURES)) for _ in range(REQUESTS)]
            lines = [ours.get("/cdx", params={"url": url, "fl": "timestamp", "output": "json"}).text for url in urls]
            exact = [f"{line.split(chr(34))[3]}id_/{url}" for line, url in zip(lines, urls, strict=True)]
            for name, client, cdx, web in (("Hramba", ours, "/cdx", "/web"), ("pywb", theirs, "/all/cdx", "/all")):
                taken.setdefault(("lookup", name), []).extend(
                    milliseconds(client, (f"{cdx}?url={url}" for url in urls))
                )
                taken.setdefault(("`id_` replay", name), []).extend(
                    milliseconds(client, (f"{web}/{one}" for one in exact))
                )
    rows = []
    for what in ("lookup", "`id_` replay"):
        own, peer = (statistics.median(taken[what, name][REQUESTS:]) for name in ("Hramba", "pywb"))
        rows.append((what, f"{own:.1f}", f"{peer:.1f}", f"{own / peer:.2f}", f"at most 1: {verdict(own <= peer)}"))
    print_table([f"{CAPTURES:,} captures, median ms by HTTP", "Hramba", "pywb", "ratio", "target"], rows)
    each = f"{1000 * ingest.cpu / CAPTURES:.2f} CPU ms and {size_of(installation.home) / CAPTURES:.0f} bytes"
    print_table(["a capture without text", "measured"], [("ingest and database", each)])


if __name__ == "__main__":
    main()
