"""How long an author waits for the link to a page with 30 resources, served on loopback."""

import time
from ipaddress import ip_network
from statistics import median

from benchmarks.setup import print_table, start_django
from benchmarks.targets import Target, print_targets
from tests.sites import Site

RUNS = 3
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"><text y="99">Lutka</text></svg>'
RESOURCES = (
    (5, "text/css", "p { margin: 1em }", '<link rel="stylesheet" href="%s">'),
    (5, "text/javascript", "document.body.append('Lutka ')", '<script src="%s"></script>'),
    (20, "image/svg+xml", PICTURE, '<img src="%s">'),
)


def page_on(site: Site) -> str:
    tags = [
        tag % site.add(f"/{media_type}/{number}", body, type=media_type)
        for count, media_type, body, tag in RESOURCES
        for number in range(count)
    ]
    text = "<p>V lutkovnem gledališču so pripravili novo predstavo.</p>" * 50
    return site.add("/", f"<title>Lutke v mestu</title>{text}{''.join(tags)}")


def main() -> None:
    start_django()
    from django.conf import settings

    from ingest.jobs.runner import run_now
    from perma.snapshots.snapshot_jobs import SnapshotOrder, reserve

    site, rows = Site(), []
    settings.HRAMBA_FETCH_ALLOW = [ip_network("127.0.0.1/32")]
    for chromium in (settings.HRAMBA_CHROMIUM, "off"):
        settings.HRAMBA_CHROMIUM, seconds = chromium, []
        for _run in range(1 + RUNS):
            began = time.monotonic()
            link = reserve(SnapshotOrder(page_on(site)))
            run_now("snapshot", code=link.code)
            seconds.append(time.monotonic() - began)
        link.refresh_from_db()
        rows.append([link.get_method_display(), link.frozen.count(), f"{seconds[0]:.1f}", f"{median(seconds[1:]):.1f}"])
    site.stop()
    print_table(["method", "captures", "first, s", f"median of the next {RUNS}, s"], rows)
    waited = float(rows[0][-1])
    print_targets([Target("a snapshot with 30 resources, until citable", f"{waited} s", "under 10", waited < 10)])


if __name__ == "__main__":
    main()
