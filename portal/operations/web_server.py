"""The gunicorn server, which `hramba serve` runs as `python -m portal.operations.web_server HOST PORT WORKERS`."""

import sys
from typing import Any

from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.http import message

from ingest.jobs.supervisor import end_with_supervisor

THREADS = 12
MAX_REQUEST_LINE = 65_536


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
        from portal.wsgi import application

        get_resolver().check()  # Imports every view once, before the workers are forked.
        connections.close_all()
        return application


if __name__ == "__main__":
    end_with_supervisor()
    GunicornServer().run()
