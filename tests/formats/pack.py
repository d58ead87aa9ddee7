"""Packs a small, lived-in home of today's format, which every later release must open: `python -m tests.formats.pack`.

Run it once for each new format version, and never replace the file of a released one.
"""

import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.installations import Installation
from tests.lived_in import live_in
from tests.sites import Site

LEFT_OUT = ("secret-key", "locks", "cache")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name.removeprefix("./") in LEFT_OUT else member


with tempfile.TemporaryDirectory() as folder:
    installation = Installation(Path(folder))
    (installation.home / "made.json").write_text(json.dumps(live_in(installation, Site())))
    installation.run("catchup")
    # Finished jobs name folders of the machine that ran them.
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3")) as database:
        database.executescript("UPDATE jobs_job SET arguments = '{}' WHERE kind = 'ingest'; VACUUM")
    version = int((installation.home / "format-version").read_text())
    with tarfile.open(Path(__file__).with_name(f"{version}.tar.xz"), "x:xz") as packed:
        packed.add(installation.home, ".", filter=anonymous)
