"""How fast PostgreSQL's rows go into a backup and come back, beside pg_dump and pg_restore on the same rows."""

import os
import subprocess
import sys
import time

import psycopg

from benchmarks import corpus
from benchmarks.measurement import Cost, cost_of
from benchmarks.setup import print_table, scratch_folder
from benchmarks.targets import Target, print_targets
from tests.installations import Installation

PAGES = 500
COPIES = 100
MEGABYTE = 10**6
# Each copy of a row needs other values in these columns.
KEYS = {
    "archive_resource": ["id"],
    "archive_document": ["id", "resource_id"],
    "archive_capture": ["id", "document_id"],
    "archive_membership": ["capture_id"],
    "search_form": ["lemma"],
}


def main() -> None:
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        print("Skipped: it needs TEST_POSTGRES_URL, which `.ci/services/postgres start` prints.\n")
        return
    original, restored, peer = installations = [Installation(scratch_folder()) for _ in range(3)]
    try:
        for installation in installations:
            installation.use_postgres(server)
        original.run("ingest", corpus.write_pages(original.folder / "crawl.warc.gz", PAGES))
        restored.run("migrate")
        small_size, small = database_size(original), round_trip(original, restored)
        multiply_rows(original, int(sys.argv[1]) if sys.argv[1:] else COPIES)
        size, large = database_size(original), round_trip(original, restored)
        floors = peer_round_trip(original, peer)
    finally:
        for installation in installations:
            installation.close()
    added, rows, targets = (size - small_size) / MEGABYTE, [], []
    for name, fixed, whole, floor in zip(("backup", "restore"), small, large, floors, strict=True):
        speed, floor_speed = added / whole.less(fixed).wall, size / MEGABYTE / floor
        memory = (f"{cost.memory / MEGABYTE:.0f}" for cost in (fixed, whole))
        rows.append((name, f"{speed:.0f}", f"{added / whole.less(fixed).cpu:.0f}", f"{floor_speed:.0f}", *memory))
        ratio = floor_speed / speed
        targets.append(Target(f"{name} of PostgreSQL, against its own tool", f"{ratio:.1f} ×", "3 ×", ratio <= 3))
    sizes = (f"memory at {each / MEGABYTE:.0f} MB" for each in (small_size, size))
    print_table(("", "MB of database a second", "a CPU second of Hramba", "pg_dump or pg_restore", *sizes), rows)
    print_targets(targets)


def round_trip(original: Installation, restored: Installation) -> tuple[Cost, Cost]:
    """Measure the database's part of a backup and of a restore, without the files and the index."""
    copy = original.folder / "copy.sqlite3"

    def cost(installation: Installation, function: str) -> Cost:
        imports = f"from pathlib import Path; from portal.operations.database_copy import {function}"
        return cost_of(installation, "shell", "--no-imports", "-c", f"{imports}; {function}(Path({str(copy)!r}))")

    return cost(original, "export_database"), cost(restored, "import_database")


def peer_round_trip(original: Installation, peer: Installation) -> tuple[float, float]:
    """Return the seconds that pg_dump takes, with no compression, and then pg_restore."""
    dump, start = original.folder / "peer.dump", time.monotonic()
    subprocess.run(["pg_dump", "--format=custom", "--compress=0", f"--file={dump}", url_of(original)], check=True)
    middle = time.monotonic()
    subprocess.run(["pg_restore", "--single-transaction", f"--dbname={url_of(peer)}", dump], check=True)
    return middle - start, time.monotonic() - middle


def multiply_rows(installation: Installation, copies: int) -> None:
    with psycopg.connect(url_of(installation)) as database:
        for table, keys in KEYS.items():
            listed = "SELECT column_name FROM information_schema.columns WHERE table_name = %s AND is_identity = 'NO'"
            names = [name for (name,) in database.execute(listed, [table])]
            columns = ", ".join(f'"{name}"' for name in names)
            values = ", ".join(f"left(md5({name} || copy), 16)" if name in keys else f'"{name}"' for name in names)
            # A larger crawl repeats most of its words.
            count = copies // 10 if table == "search_form" else copies
            rows = f"SELECT {values} FROM {table}, generate_series(1, {count}) AS copy"
            database.execute(f"INSERT INTO {table} ({columns}) {rows} ON CONFLICT DO NOTHING")


def database_size(installation: Installation) -> int:
    with psycopg.connect(url_of(installation)) as database:
        return database.execute("SELECT pg_database_size(current_database())").fetchone()[0]


def url_of(installation: Installation) -> str:
    return installation.env["HRAMBA_DATABASE_URL"]


if __name__ == "__main__":
    main()
