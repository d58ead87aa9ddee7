"""Capture lookup and `id_` replay among 1,000,000 captures, beside pywb on the same file.

Both indexes are written by the generator, which knows every offset: indexing is not what is measured here.
Each server has one process. pywb gets an environment of its own, made on first use. CPU time needs Linux.
"""

import argparse
import base64
import hashlib
import http.client
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.setup import print_table, scratch_folder, start_django
from benchmarks.targets import Target, print_targets

PYWB = "pywb==2.10.0"
VERSIONS = 10
PAGES_OF_A_SITE = 100
FIRST_DAY = datetime(2015, 1, 1, tzinfo=UTC)
ROUNDS, REQUESTS_IN_A_ROUND = 5, 200
COLUMNS = (
    "id", "url", "key", "key_rest", "site", "method", "time", "record_type", "record_id", "status", "media_type",
    "redirect", "sha256", "digest", "size", "truncated", "volume_id", "offset", "length",
)  # fmt: skip


def capture(number: int) -> tuple[str, str, datetime, bytes]:
    """Return a capture's URL, key, time and payload. Keys and times rise with the number."""
    page, version = divmod(number, VERSIONS)
    site, path = f"site{page // PAGES_OF_A_SITE:06}", f"/page/{page % PAGES_OF_A_SITE:03}"
    when = FIRST_DAY + timedelta(days=200 * version, seconds=page % 86_400)
    return f"https://{site}.example{path}", f"example,{site}){path}", when, f"<p>Capture {number}</p>\n".encode() * 100


def build(count: int, collection: Path) -> None:
    """Write the WARC file, pywb's index and the database rows."""
    from django.db import transaction

    from ingest.archive.models import ArchiveFile, Capture, Volume
    from ingest.bulk import batched, insert_rows

    for name in ("archive", "indexes"):
        (collection / name).mkdir(parents=True)
    path = collection / "archive" / "crawl.warc.gz"
    file = ArchiveFile.objects.create(sha256="", name=path.name, path=str(path), size=0, complete=True)
    volume = Volume.objects.create(file=file, start=0)
    with path.open("wb") as warc, (collection / "indexes" / "index.cdxj").open("w") as index, transaction.atomic():
        for numbers in batched(range(count), 10_000):
            rows = []
            for number in numbers:
                url, key, when, body = capture(number)
                digest, offset = base64.b32encode(hashlib.sha1(body).digest()).decode(), warc.tell()
                record_id = f"<urn:uuid:00000000-0000-4000-8000-{number:012}>"
                block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%b" % (
                    len(body),
                    body,
                )
                head = (
                    f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: {record_id}\r\nWARC-Target-URI: {url}\r\n"
                    f"WARC-Date: {when:%Y-%m-%dT%H:%M:%SZ}\r\nContent-Type: application/http; msgtype=response\r\n"
                    f"WARC-Payload-Digest: sha1:{digest}\r\nContent-Length: {len(block)}\r\n\r\n"
                )
                length = warc.write(zlib.compress(head.encode() + block + b"\r\n\r\n", 1, wbits=25))
                fields = {"url": url, "mime": "text/html", "status": "200", "digest": digest, "length": str(length)}
                line = json.dumps(fields | {"offset": str(offset), "filename": path.name})
                index.write(f"{key} {when:%Y%m%d%H%M%S} {line}\n")
                sha256 = hashlib.sha256(body).hexdigest()
                described = (sha256[:32], url, key, "", url.split("/")[2], "GET", when, "response", record_id, 200)
                rows.append(
                    (*described, "text/html", "", sha256, f"sha1:{digest}", len(body), "", volume.id, offset, length)
                )
            insert_rows(Capture, COLUMNS, rows)


def wayback() -> Path:
    """Return the path of pywb's server, installing pywb on first use."""
    environment = Path(os.environ.get("TEST_TOOLS", Path.home() / ".cache" / "hramba-tools")) / "pywb"
    if not (environment / "bin" / "wayback").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", PYWB, "setuptools<80"], check=True)
    return environment / "bin" / "wayback"


@contextmanager
def server(command: Callable[[str], list[str]], folder: Path) -> Iterator[tuple[int, int]]:
    """Run a server, and yield its port and process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        command(str(port)), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError):
                    fetch(port, "/robots.txt")
                    break
                time.sleep(0.2)
            yield port, process.pid
        finally:
            process.terminate()


def fetch(port: int, path: str) -> bytes:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("GET", path)
    body = connection.getresponse().read()
    connection.close()
    return body


def cpu_seconds(pid: int) -> float:
    """Return the CPU time of a process and its children."""
    stats = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats.append((int(path.parent.name), path.read_text().rpartition(")")[2].split()))
    ticks = sum(int(stat[11]) + int(stat[12]) for own, stat in stats if pid in (own, int(stat[1])))
    return ticks / os.sysconf("SC_CLK_TCK")


def question(task: str, number: int, cdx: str) -> tuple[str, bytes]:
    """Return a path to request, and bytes that the response must contain."""
    url, _key, when, body = capture(number)
    if task == "id_, exact time":
        return f"/web/{when:%Y%m%d%H%M%S}id_/{url}", body
    if task == "id_, nearest time":
        return f"/web/{when + timedelta(days=9):%Y%m%d%H%M%S}id_/{url}", body
    closest = f"&closest={when:%Y%m%d%H%M%S}&limit=1" if task == "CDX, closest" else ""
    return f"{cdx}?url={url}{closest}", f"{when:%Y%m%d%H%M%S}".encode()


def measure(task: str, count: int, servers: dict[str, tuple[int, int]]) -> list[str]:
    numbers, waits, spent = random.Random(task), {cdx: list[float]() for cdx in servers}, dict.fromkeys(servers, 0.0)
    for turn in range(ROUNDS + 1):  # The first only warms them up.
        asked = [numbers.randrange(count) for _request in range(REQUESTS_IN_A_ROUND)]
        for cdx, (port, pid) in servers.items():
            before, took = cpu_seconds(pid), []
            for path, expected in (question(task, number, cdx) for number in asked):
                began = time.perf_counter()
                if expected not in fetch(port, path):
                    raise SystemExit(f"A wrong answer to {path} from the server with {cdx}.")
                took.append(time.perf_counter() - began)
            if turn:
                waits[cdx] += took
                spent[cdx] += cpu_seconds(pid) - before
    cpu = [1000 * seconds / (ROUNDS * REQUESTS_IN_A_ROUND) for seconds in spent.values()]
    wall = [1000 * statistics.median(took) for took in waits.values()]
    return [task, *(f"{value:.2f}" for ours, theirs in (cpu, wall) for value in (ours, theirs, ours / theirs))]


def main(count: int = 1_000_000) -> None:
    start_django()
    folder, program = scratch_folder(), str(wayback())
    build(count, folder / "collections" / "web")
    ours = [sys.executable, "-m", "portal.operations.web_server", "127.0.0.1"]
    with ExitStack() as stack:
        servers = {
            "/cdx": stack.enter_context(server(lambda port: [*ours, port, "1"], Path(__file__).parents[1])),
            "/web/cdx": stack.enter_context(server(lambda port: [program, "-b", "127.0.0.1", "-p", port], folder)),
        }
        tasks = ("id_, exact time", "id_, nearest time", "CDX, one URL", "CDX, closest")
        rows = [measure(task, count, servers) for task in tasks]
    print_table([f"{count:,} captures", "CPU ms", "pywb", "ratio", "median ms", "pywb", "ratio"], rows)
    print_targets(
        Target(f"{task}: time against pywb's", f"{ratio} ×", "at most 1", float(ratio) <= 1) for task, *_, ratio in rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=int, nargs="?", default=1_000_000)
    main(parser.parse_args().captures)
