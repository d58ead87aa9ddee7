"""wabac.js, the service worker behind the interactive view. It is fetched from npm, in one pinned version."""

import hashlib
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.archive.storage import atomic_write
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.health import HealthCheck

VERSION = "2.27.3"
PACKAGE = f"@webrecorder/wabac@{VERSION}"
SCRIPT_IN_PACKAGE = "package/dist/sw.js"
SCRIPT_SHA256 = "c665c6d9e34ea1a5c52853f5541e1aa6b203525b56222201c2efe33e28a80fba"
SECONDS_TO_FETCH = 120


def script_path() -> Path:
    return Path(settings.HRAMBA_WABAC_FOLDER) / f"wabac-{VERSION}.js"


def has_own_origin() -> bool:
    """Tell whether replay has a host of its own. Another port is not enough, since cookies ignore ports."""
    portal = {urlsplit(settings.HRAMBA_BASE_URL).hostname, "localhost", "127.0.0.1", "::1"}
    return urlsplit(settings.HRAMBA_REPLAY_URL).hostname not in portal


def is_ready() -> bool:
    return has_own_origin() and script_path().is_file()


def check() -> HealthCheck:
    if not script_path().is_file():
        detail = _("wabac.js is not installed, so pages show without their scripts. Run “hramba wabac”; it needs npm.")
    elif not has_own_origin():
        detail = _("HRAMBA_REPLAY_URL must name a host of its own, such as replay.archive.example.")
    else:
        detail = f"wabac.js {VERSION}, {settings.HRAMBA_REPLAY_URL}"
    return HealthCheck(_("Interactive replay"), is_ready(), detail, optional=True)


def install(package: Path | None = None) -> Path:
    """Install the script from npm, or from a `package` that `npm pack` saved on another machine."""
    if package or not script_path().is_file():
        with TemporaryDirectory() as folder:
            script = _script_in(package or _fetched(Path(folder)))
        try:
            with atomic_write(script_path()) as stream:
                stream.write(script)
        except OSError as error:
            message = _("%(folder)s cannot be written to (%(cause)s). Set HRAMBA_WABAC_FOLDER to one that can.")
            raise Refusal(message % {"folder": script_path().parent, "cause": error.strerror}) from None
    return script_path()


def _fetched(folder: Path) -> Path:
    if (npm := shutil.which("npm")) is None:
        message = _("npm is not installed. Run “npm pack %(package)s” elsewhere, and give this command the file.")
        raise Unavailable(message % {"package": PACKAGE})
    try:
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", PACKAGE]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=SECONDS_TO_FETCH)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        cause = (error.stderr or b"").decode(errors="replace").strip()[:500] or error
        raise Unavailable(
            _("npm could not fetch %(package)s: %(cause)s") % {"package": PACKAGE, "cause": cause}
        ) from None
    return next(folder.glob("*.tgz"))


def _script_in(package: Path) -> bytes:
    try:
        with tarfile.open(package) as members:
            member = members.extractfile(SCRIPT_IN_PACKAGE)
            script = member.read(16 << 20) if member else b""
    except (OSError, EOFError, KeyError, tarfile.TarError):
        script = b""
    if hashlib.sha256(script).hexdigest() != SCRIPT_SHA256:
        raise Refusal(_("%(file)s is not the package %(package)s.") % {"file": package.name, "package": PACKAGE})
    return script
