"""Conversion of office documents to PDF with LibreOffice, with macros and links disabled."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

SECONDS = 180
MAX_DOCUMENT = 200 << 20
OFFICE_TYPES = (
    "application/msword", "application/rtf", "text/rtf", "application/vnd.ms-excel", "application/vnd.ms-powerpoint",
    "application/vnd.oasis.opendocument.", "application/vnd.openxmlformats-officedocument.",
)  # fmt: skip
SECURITY_SETTINGS = {
    "Common/Security/Scripting": {"DisableMacrosExecution": "true", "BlockUntrustedRefererLinks": "true"},
    "Writer/Content/Update": {"Link": "2"},  # Never, which Calc spells otherwise.
    "Calc/Content/Update": {"Link": "1"},
}


def office_to_pdf(document: bytes) -> tuple[bytes, str]:
    """Return the PDF, and the name and version of the tool."""
    program = shutil.which("soffice") or shutil.which("libreoffice")
    if not program:
        raise Refusal(_("LibreOffice is not installed, so office documents cannot be converted."))
    if len(document) > MAX_DOCUMENT:
        raise Refusal(_("A document of more than %(limit)d MiB is not converted.") % {"limit": MAX_DOCUMENT >> 20})
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "document").write_bytes(document)
        command = [program, f"-env:UserInstallation={_profile(folder).as_uri()}", "--headless"]
        _run([*command, "--convert-to", "pdf", "--outdir", name, str(folder / "document")])
        if not (folder / "document.pdf").is_file():
            raise Refusal(_("LibreOffice could not read the document. Spreadsheets need Calc, and slides Impress."))
        return (folder / "document.pdf").read_bytes(), " ".join(_run([*command, "--version"]).split()[:2])


def _profile(folder: Path) -> Path:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in SECURITY_SETTINGS.items()
        for name, value in values.items()
    )
    (user := folder / "profile" / "user").mkdir(parents=True)
    (user / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return user.parent


def _run(command: list[str]) -> str:
    # The program is a script that starts others, so the time limit must end its whole group.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as office:
        try:
            return office.communicate(timeout=SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(office.pid, signal.SIGKILL)
            raise Refusal(_("LibreOffice took longer than %(limit)d seconds.") % {"limit": SECONDS}) from None
