"""The gunicorn server, which `hramba serve` runs as `python -m portal.operations.web_server HOST PORT WORKERS`."""

import ctypes
import platform
import sys
from typing import Any

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.http import message

from ingest.jobs.supervisor import end_with_supervisor
from ingest.start_up import importing

THREADS = 12
MAX_REQUEST_LINE = 65_536
SQLITE_CACHE_KIB = 1000
"""Each thread has a connection, and so a cache. The system's own cache of the file serves them all."""
MALLOC_MMAP_THRESHOLD, MALLOC_ARENA_MAX = -3, -8


class GunicornServer(BaseApplication):  # type: ignore[misc]
    def load_config(self) -> None:
        host, port, workers = sys.argv[1:]
        # gunicorn allows no limit above 8 KB, and archived addresses can be longer.
        message.MAX_REQUEST_LINE = MAX_REQUEST_LINE
        options = {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "workers": int(workers),
            "worker_class": "gthread",
            "threads": THREADS,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 5,
            "loglevel": "warning",
            "limit_request_line": MAX_REQUEST_LINE,
            "limit_request_field_size": MAX_REQUEST_LINE,
            "forwarded_allow_ips": "",  # `portal.middleware.trusted_proxy` decides whom to believe.
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        with importing():
            from portal.wsgi import application

            get_resolver().check()  # Imports every view once, before the workers are forked.
        connections.close_all()
        connection_created.connect(_shrink_cache)
        _give_memory_back()
        return application


def _shrink_cache(connection: BaseDatabaseWrapper, **details: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute(f"PRAGMA cache_size=-{SQLITE_CACHE_KIB}")


def _give_memory_back() -> None:
    """Have glibc's threads share one heap, and return large blocks. Each would keep what its largest request took."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(MALLOC_ARENA_MAX, 1)
        mallopt(MALLOC_MMAP_THRESHOLD, 1 << 20)


if __name__ == "__main__":
    end_with_supervisor()
    GunicornServer().run()
