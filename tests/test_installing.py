"""Hramba as its users install it: outside the checkout, with nothing of the development environment."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests import needs, warcs
from tests.installations import wait_for

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def clone(tmp_path):
    """What git would give of the working tree as it is now."""
    git, folder = needs.program("git"), tmp_path / "clone"
    for name in run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "All"],
    ):
        run(git, *step, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_hramba_ingests_and_serves_with_styles_and_translations(source, clone, new_installation, tmp_path):
    installation, environment = new_installation("empty"), tmp_path / "environment"
    run(*UV, "venv", "--python", sys.executable, environment)
    python, hramba = environment / "bin" / "python", environment / "bin" / "hramba"
    pinned = ["--constraint", ROOT / "constraints.txt"]
    # uv puts the dependencies in place in seconds; pip then installs Hramba itself, as a user would.
    run(*UV, "pip", "install", "--python", python, *pinned, "--requirements", clone / "pyproject.toml", "pip")
    if source == "wheel":
        run(*UV, "build", clone, "--out-dir", tmp_path / "dist")
    wanted = next((tmp_path / "dist").glob("*.whl")) if source == "wheel" else f"git+{clone.as_uri()}"
    run(python, "-m", "pip", "install", "--quiet", *pinned, wanted, cwd=tmp_path)
    shutil.rmtree(clone)

    installation.env.pop("PYTHONPATH", None)
    outside = {"env": installation.env, "cwd": tmp_path}
    crawl = warcs.write(
        tmp_path / "crawl.warc.gz", warcs.response("https://x.si/", "<title>Lipa</title><p>Cveti lipa.</p>")
    )
    assert json.loads(run(hramba, "ingest", crawl, "--json", **outside))["documents"] == 1
    assert "638" in run(
        hramba, "udc", "suggest", input='{"text": "Čebelar toči med iz panja, čebele rojijo."}', **outside
    )
    installation.launch("serve", [hramba, "serve", "--workers", "1"])

    def get(path):
        with suppress(httpx.TransportError):
            return httpx.get(f"{installation.local}{path}", headers={"Accept-Language": "sl"}, timeout=60)
        return None

    assert "Prijava" in wait_for(lambda: get("/"), what="the server").text
    assert "--accent" in get("/static/portal/style.css").text
    assert "<mark>lipa</mark>" in get("/search?q=lipe").text
