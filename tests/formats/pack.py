"""Packs small, lived-in homes of today's format, which every later release must open: `python -m tests.formats.pack`.

One is at rest, and the other has work waiting. Run it once for each new format version, and never replace the files of
a released one.
"""

import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.installations import Installation
from tests.lived_in import leave_work_waiting, live_in
from tests.sites import Site

LEFT_OUT = ("secret-key", "locks", "cache")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name.removeprefix("./") in LEFT_OUT else member


def pack(installation, name):
    # Jobs name folders of the machine that made them.
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3", isolation_level=None)) as database:
        database.execute("UPDATE jobs_job SET arguments = '{}' WHERE kind = 'ingest' AND state = 'done'")
        database.execute("UPDATE jobs_job SET arguments = replace(arguments, ?, '$HOME')", [str(installation.home)])
        database.execute("VACUUM")
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "x:xz") as packed:
        packed.add(installation.home, ".", filter=anonymous)


with tempfile.TemporaryDirectory() as folder:
    installation = Installation(Path(folder))
    (installation.home / "made.json").write_text(json.dumps(live_in(installation, Site())))
    installation.run("catchup")
    version = int((installation.home / "format-version").read_text())
    pack(installation, version)
    leave_work_waiting(installation)
    pack(installation, f"{version}-busy")
