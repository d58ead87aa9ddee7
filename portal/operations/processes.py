"""The processes that make up a running installation."""

import os
import socket
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from ingest.exceptions import Refusal
from ingest.jobs.registry import hramba_apps
from ingest.jobs.supervisor import hramba, supervise
from portal.environment import LAST_PORT


def serve(host: str, port: int, workers: int, when_ready: Callable[[], None]) -> None:
    """Run the web server and the daemons under a supervisor; without a broker, one worker too, which also schedules."""
    _check_port_free(host, port)
    (settings.HRAMBA_HOME / LAST_PORT).parent.mkdir(exist_ok=True)
    (settings.HRAMBA_HOME / LAST_PORT).write_text(str(port))
    modules = [["portal.operations.web_server", host, str(port), str(workers)]]
    if not settings.HRAMBA_BROKER_URL:
        modules.append(hramba("worker", "--scheduler"))
    modules += [hramba(daemon) for app in hramba_apps() for daemon in app.daemons]
    ready = False

    def watch() -> None:
        nonlocal ready
        if not ready and (ready := _is_listening(host, port)):
            when_ready()
            connection.close()

    supervise(modules, watch)


def _check_port_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno and error.errno > 0 else error
        raise Refusal(f"Port {port} of {host} cannot be used: {cause}. Choose another with --port.") from None


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection(({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port), timeout=1).close()
    except OSError:
        return False
    return True
