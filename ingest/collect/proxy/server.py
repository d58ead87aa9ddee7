"""Starts mitmproxy, answers its questions, and ingests what it sees."""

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

from ingest.collect.fetch import guard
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
    """These are recorded, with their subdomains."""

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


def run_proxy(listener: ProxyOptions, spool: Spool, tell: Callable[[dict[str, Any]], None]) -> None:
    """Until the process is interrupted. `tell` hears of `listening`, `recorded` and `captures`."""
    guard.require_fetching()
    # Beyond loopback anyone could browse, and be recorded, in the librarian's name.
    password = "" if listener.host in ("127.0.0.1", "localhost") else secrets.token_urlsafe(12)

    def hear(message: dict[str, Any], body: bytes) -> dict[str, Any]:
        if "host" in message:
            return _verdict(message["host"]) | {"recorded": listener.records(message["host"])}
        if "listening" in message:
            certificate = str(folder() / "authority" / "mitmproxy-ca-cert.pem")
            tell(
                {
                    "listening": f"{listener.host}:{message['listening']}",
                    "certificate": certificate,
                    "password": password,
                }
            )
        elif spool.add(message["exchange"], body):
            tell({"recorded": message["exchange"]["url"]})
        return {}

    def ingest() -> None:
        if captures := spool.ingest():
            tell({"captures": captures})

    ingest()
    with suppress(KeyboardInterrupt), _answering(hear) as socket, _mitmproxy(listener, socket, password) as process:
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
        return {"addresses": guard.checked_addresses(host)}
    except FetchFailed as failure:
        return {"refusal": str(failure)}


@contextmanager
def _answering(hear: Callable[[dict[str, Any], bytes], dict[str, Any]]) -> Iterator[str]:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            self.wfile.write(json.dumps(hear(json.loads(self.rfile.readline()), self.rfile.read())).encode())

    class Server(socketserver.ThreadingUnixStreamServer):
        request_queue_size = 1024

    with tempfile.TemporaryDirectory() as private, Server(f"{private}/socket", Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"{private}/socket"
        finally:
            server.shutdown()


@contextmanager
def _mitmproxy(listener: ProxyOptions, socket: str, password: str) -> Iterator[subprocess.Popen[bytes]]:
    authority = folder() / "authority"
    authority.mkdir(mode=0o700, parents=True, exist_ok=True)
    options = OPTIONS | {"confdir": str(authority), "listen_host": listener.host, "listen_port": str(listener.port)}
    hidden: dict[str, object] = {"proxyauth": f"hramba:{password}", "block_global": False} if password else {}
    if trusted := os.environ.get("SSL_CERT_FILE"):
        options["ssl_verify_upstream_trusted_ca"] = trusted
    if settings.HRAMBA_FETCH_PROXY:
        outbound = guard.outbound_proxy()
        options["mode"] = f"upstream:http://{outbound.netloc.rpartition('@')[2]}"
        if outbound.username:
            hidden["upstream_auth"] = unquote(f"{outbound.username}:{outbound.password or ''}")
    command = [mitmdump(), "--scripts", str(Path(__file__).with_name("addon.py"))]
    command += [word for name, value in options.items() for word in ("--set", f"{name}={value}")]
    # Passwords go in the environment, because anyone on the machine can read a command line.
    setup = json.dumps({"socket": socket, "max_body": MAX_BODY, "secrets": hidden})
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("HRAMBA_", "PYTHONPATH"))}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=2, env=environment | {"_HRAMBA_PROXY": setup}
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
