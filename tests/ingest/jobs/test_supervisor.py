"""`hramba serve` and the processes that it forks."""

import os
import signal

import httpx
import psutil
import pytest

from tests.installations import free_port, wait_for


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_server_on_another_port_restarts_a_lost_process_and_leaves_none_behind(installation, ending):
    port = free_port()
    server = installation.start("serve", "--port", port, "--workers", 1)
    root = psutil.Process(server.pid)

    def named(name):
        return {child for child in root.children() if child.name() == f"hramba {name}"}

    with httpx.Client(timeout=60, transport=httpx.HTTPTransport(retries=9)) as client:
        headers = client.get(f"http://127.0.0.1:{port}/").headers
    assert f"replay.hramba.localhost:{port}" in headers["Content-Security-Policy"]
    if ending == signal.SIGTERM:
        [lost] = wait_for(lambda: named("rdf"))
        lost.kill()
        wait_for(lambda: named("rdf") - {lost}, what="a new store")
    family = root.children(recursive=True)
    os.kill(server.pid, ending)
    assert server.wait(30) == (0 if ending == signal.SIGTERM else -signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, family)), 30, "the end of every process")
    assert "Traceback" not in server.log.read_text()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
