"""Which kind of file system a path lies on. Only Linux tells it."""

import os
from pathlib import Path

MOUNTS = Path("/proc/self/mountinfo")
NETWORK_FILE_SYSTEMS = frozenset(
    ("nfs", "nfs4", "cifs", "smb3", "afs", "ceph", "lustre", "fuse.ceph-fuse", "fuse.glusterfs", "fuse.sshfs")
)


def network_file_system(path: Path) -> str:
    """Return the type of the network file system that holds the path, or nothing if it is local or unknown."""
    try:
        device, mounts = path.stat().st_dev, MOUNTS.read_text(errors="replace")
    except OSError:
        return ""
    for mount in mounts.split("\n"):
        place, _, source = mount.partition(" - ")
        kind = source.partition(" ")[0]
        if kind in NETWORK_FILE_SYSTEMS and place.split(" ")[2] == f"{os.major(device)}:{os.minor(device)}":
            return kind
    return ""
