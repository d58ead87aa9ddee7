"""`make install` takes its packages from where pip would."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[1] / "deploy" / "uv_install.py"
WHEEL = "knjiznica_only-1.0-py3-none-any.whl"


@pytest.fixture
def index(tmp_path):
    """A package index in a folder, with one package that no other index has."""
    (project := tmp_path / "simple" / "knjiznica-only").mkdir(parents=True)
    (project / "index.html").write_text(f'<a href="{WHEEL}">{WHEEL}</a>')
    with zipfile.ZipFile(project / WHEEL, "w") as wheel:
        info = "knjiznica_only-1.0.dist-info"
        wheel.writestr("knjiznica_only.py", "")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: knjiznica-only\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return project.parent


@pytest.mark.parametrize(
    ("configuration", "variables"),
    [
        ("[global]\nindex-url = {index}", {}),
        ("[global]\nindex-url = {empty}\n[install]\nindex-url = {index}", {}),
        ("[install]\nindex-url = {empty}", {"PIP_INDEX_URL": "{index}"}),
        ("[global]\nindex-url = {empty}\nextra-index-url =\n  {empty}\n  {index}", {}),
        ("[global]\nno-index = true\nfind-links =\n  /no/such/folder\n  {index}/knjiznica-only", {}),
    ],
    ids=["global", "install over global", "environment over files", "extra indexes", "folders of wheels"],
)
def test_packages_come_from_the_index_that_pip_is_set_to_use(index, tmp_path, configuration, variables):
    (tmp_path / "empty").mkdir()
    places = {"index": index.as_uri(), "empty": (tmp_path / "empty").as_uri()}
    (tmp_path / "pip.conf").write_text(configuration.format(**places))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "UV_"))}
    environment |= {name: value.format(**places) for name, value in variables.items()}
    environment |= {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}
    subprocess.run([sys.executable, SCRIPT, "--target", tmp_path / "to", "knjiznica-only"], env=environment, check=True)
    assert (tmp_path / "to" / "knjiznica_only.py").exists()
