"""The product's settings, with a throw-away home."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="hramba-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["HRAMBA_HOME"] = _home

from portal.settings import *  # noqa: E402, F403
from portal.settings import DATABASES, HRAMBA_DATABASE_URL  # noqa: E402

if not HRAMBA_DATABASE_URL:
    # A file, because the tests' threads need connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
