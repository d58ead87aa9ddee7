"""What the benchmarks share: the real test data, a throw-away home and a table."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_data(relative: str) -> Path:
    path = SHARED_DATA / relative
    if not path.exists():
        raise SystemExit(f"This benchmark needs the real test data in ../shared/data/{relative}.")
    return path


def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="hramba-bench-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def start_django(*, database: bool = True) -> Path:
    """Set Django up on an empty home of the embedded size. Call it in `main`, before importing anything with models."""
    for name in ("HRAMBA_DATABASE_URL", "HRAMBA_SEARCH_URL", "HRAMBA_BROKER_URL"):
        os.environ.pop(name, None)
    home = scratch_folder()
    os.environ |= {"HRAMBA_HOME": str(home), "DJANGO_SETTINGS_MODULE": "portal.settings"}
    import django

    django.setup()
    if database:
        from portal.home import prepare_home

        prepare_home()
    return home


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
