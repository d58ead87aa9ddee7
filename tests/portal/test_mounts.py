import os

import pytest
from django.db import connection

from ingest.exceptions import Refusal
from portal import mounts
from portal.database_identity import check_database

__test__ = connection.vendor == "sqlite"


@pytest.fixture
def mount(home, monkeypatch, tmp_path):
    """Gives the home's device a type, in a table of mounts as Linux writes it. Another device is on NFS."""
    device = home.stat().st_dev
    monkeypatch.setattr(mounts, "MOUNTS", tmp_path / "mountinfo")
    return lambda kind: mounts.MOUNTS.write_text(
        "30 1 0:99999 / /mnt/crawls rw,relatime shared:7 - nfs4 files:/crawls rw,vers=4.2\n"
        f"31 1 {os.major(device)}:{os.minor(device)} / /srv/my\\040home rw - {kind} files:/home rw\n"
    )


@pytest.mark.parametrize("kind", ["nfs", "nfs4", "cifs"])
def test_sqlite_on_a_network_file_system_is_refused(mount, kind):
    mount(kind)
    with pytest.raises(Refusal, match=rf"network file system \({kind}\).*topostgres"):
        check_database()


def test_a_local_or_unknown_disk_is_accepted(mount):
    check_database()
    mount("ext4")
    check_database()
