"""Permanent links for tests: `from tests.links import snap`."""

import subprocess
import sys

import pytest

from perma.models import Link
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot
from tests.needs import tool

ARTICLE = """<!doctype html><html lang="sl"><title>Lutke v mestu</title>
<meta name="author" content="Ana Novak"><meta name="DC.publisher" content="Mestni list">
<meta name="DC.date" content="2020-03-05">
<h1>Lutke v mestu</h1><p>V lutkovnem gledališču so pripravili novo predstavo za najmlajše gledalce in njihove starše."""


@pytest.fixture
def snap(archive, site, settings, reader):
    """`snap(url)` takes a snapshot to its end, without a browser; `snap()` takes one of `ARTICLE`."""
    settings.HRAMBA_CHROMIUM = "off"

    def take(url=None, author=reader, **order):
        code = order_snapshot(SnapshotOrder(url or site.add("/clanek", ARTICLE), author, **order)).code
        archive.catch_up()
        return Link.objects.get(code=code)

    return take


def content_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def assert_valid_warc(path):
    checked = subprocess.run([sys.executable, "-m", "warcio.cli", "check", "-v", path], capture_output=True, text=True)
    assert checked.returncode == 0 and "digest pass" in checked.stdout, checked.stdout


def assert_valid_wacz(path):
    checked = subprocess.run([tool("wacz/bin/wacz"), "validate", "-f", path], capture_output=True, text=True)
    assert checked.returncode == 0 and "Validation succeeded" in checked.stdout, checked.stdout + checked.stderr
