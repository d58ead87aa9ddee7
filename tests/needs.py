"""What a test needs from the machine. Where it is missing the test skips and says so; in CI a skip is a failure."""

import os
import shutil
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TOOLS = Path(os.environ.get("TEST_TOOLS", Path.home() / ".cache" / "hramba-tools"))


def shared_data(relative=""):
    path = SHARED_DATA / relative
    if not path.exists():
        pytest.skip(f"needs the real test data in ../shared/data/{relative}")
    return path


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        pytest.skip(f"needs the program {names[0]}")
    return found


def tool(relative):
    """A file that a script in .ci/install put in place, such as a peer's own environment."""
    path = TOOLS / relative
    if not path.exists():
        pytest.skip(f"needs {relative}: a script in .ci/install puts it in place")
    return path


def service(name):
    """The address of a server that a script in .ci/services started."""
    url = os.environ.get(f"TEST_{name.upper()}_URL")
    if not url:
        pytest.skip(f"needs TEST_{name.upper()}_URL: .ci/services/{name} starts the server and prints it")
    return url
