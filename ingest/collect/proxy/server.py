"""The recording proxy's main process, which runs mitmproxy, answers the add-on, and ingests what is recorded."""

import json
import os
import secrets
import shutil
import socketserver
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch import address_guard
from ingest.collect.fetch.exceptions import FetchFailed
from ingest.collect.proxy.spool import MAX_BODY, Spool
from ingest.exceptions import Unavailable
from ingest.jobs.health import HealthCheck
from ingest.warc.urls import host_of

OPTIONS = {"connection_strategy": "lazy", "onboarding": "false", "flow_detail": "0", "termlog_verbosity": "error"}


@dataclass(frozen=True, slots=True)
class ProxyOptions:
    host: str
    port: int
    domains: Sequence[str]
    """The domains to record, with their subdomains."""

    def records(self, host: str) -> bool:
        host = host_of(f"http://[{host}]/" if ":" in host else f"http://{host}/")
        return any(host == domain or host.endswith(f".{domain}") for domain in self.domains)


def folder() -> Path:
    return Path(settings.HRAMBA_HOME) / "kept" / "proxy"


def mitmdump() -> str:
    if program := shutil.which(settings.HRAMBA_MITMDUMP or "mitmdump"):
        return program
    raise Unavailable(_("mitmdump was not found. Run `pipx install mitmproxy`, or set HRAMBA_MITMDUMP to its path."))


def check() -> HealthCheck:
    try:
        return HealthCheck(_("Recording proxy"), True, mitmdump(), optional=True)
    except Unavailable as missing:
        return HealthCheck(_("Recording proxy"), False, str(missing), optional=True)


def run_proxy(proxy: ProxyOptions, spool: Spool, notify: Callable[[dict[str, Any]], None]) -> None:
    """Run the proxy until interrupted, and report the events `listening`, `recorded` and `captures` to `notify`."""
    address_guard.require_fetching()
    # Beyond loopback anyone could browse, and be recorded, in the librarian's name.
    password = "" if proxy.host in ("127.0.0.1", "localhost") else secrets.token_urlsafe(12)

    def reply(message: dict[str, Any], body: bytes) -> dict[str, Any]:
        if "host" in message:
            return _verdict(message["host"]) | {"recorded": proxy.records(message["host"])}
        if "listening" in message:
            address, certificate = f"{proxy.host}:{message['listening']}", folder() / "authority/mitmproxy-ca-cert.pem"
            notify({"listening": address, "certificate": str(certificate), "password": password})
        elif spool.add(message["exchange"], body):
            notify({"recorded": message["exchange"]["url"]})
        return {}

    def ingest() -> None:
        if captures := spool.ingest():
            notify({"captures": captures})

    ingest()
    with suppress(KeyboardInterrupt), _control_socket(reply) as socket, _mitmproxy(proxy, socket, password) as process:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            if spool.is_due():
                ingest()
        ingest()
        raise Unavailable(_("mitmproxy has stopped. If it named no other cause, its port is in use: see --bind."))
    ingest()


def _verdict(host: str) -> dict[str, Any]:
    try:
        return {"addresses": address_guard.checked_addresses(host)}
    except FetchFailed as failure:
        return {"refusal": str(failure)}


@contextmanager
def _control_socket(reply: Callable[[dict[str, Any], bytes], dict[str, Any]]) -> Iterator[str]:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            self.wfile.write(json.dumps(reply(json.loads(self.rfile.readline()), self.rfile.read())).encode())

    class Server(socketserver.ThreadingUnixStreamServer):
        request_queue_size = 1024

    with tempfile.TemporaryDirectory() as private, Server(f"{private}/socket", Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"{private}/socket"
        finally:
            server.shutdown()


@contextmanager
def _mitmproxy(proxy: ProxyOptions, socket: str, password: str) -> Iterator[subprocess.Popen[bytes]]:
    authority = folder() / "authority"
    authority.mkdir(mode=0o700, parents=True, exist_ok=True)
    options = OPTIONS | {"confdir": str(authority), "listen_host": proxy.host, "listen_port": str(proxy.port)}
    hidden: dict[str, object] = {"proxyauth": f"hramba:{password}", "block_global": False} if password else {}
    if trusted := os.environ.get("SSL_CERT_FILE"):
        options["ssl_verify_upstream_trusted_ca"] = trusted
    if settings.HRAMBA_FETCH_PROXY:
        outbound = address_guard.outbound_proxy()
        options["mode"] = f"upstream:http://{outbound.netloc.rpartition('@')[2]}"
        if outbound.username:
            hidden["upstream_auth"] = unquote(f"{outbound.username}:{outbound.password or ''}")
    command = [mitmdump(), "--scripts", str(Path(__file__).with_name("addon.py"))]
    command += [word for name, value in options.items() for word in ("--set", f"{name}={value}")]
    # Passwords go in the environment, because anyone on the machine can read a command line.
    setup = json.dumps({"socket": socket, "max_body": MAX_BODY, "secrets": hidden})
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("HRAMBA_", "PYTHONPATH"))}
    environment["_HRAMBA_PROXY"] = setup
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=2, env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()
