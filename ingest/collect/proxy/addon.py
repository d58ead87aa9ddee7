"""The mitmproxy add-on. It cannot import Hramba, so it asks `hramba proxy` for every decision, over a socket."""

import asyncio
import json
import os
import sys
import threading
from typing import Any

from mitmproxy import ctx, http

SETUP = json.loads(os.environ["_HRAMBA_PROXY"])


async def ask_parent(message: dict[str, Any], body: bytes = b"") -> Any:
    reader, writer = await asyncio.open_unix_connection(SETUP["socket"])
    try:
        writer.write(json.dumps(message).encode() + b"\n" + body)
        writer.write_eof()
        return json.loads(await reader.read())
    finally:
        writer.close()


class RecorderAddon:
    def __init__(self) -> None:
        self.addresses: dict[str, list[str]] = {}
        self.recorded: set[str] = set()

    def load(self, loader: Any) -> None:
        ctx.options.update(**SETUP["secrets"])
        threading.Thread(target=self._end_with_parent, daemon=True).start()

    async def running(self) -> None:
        loop: Any = asyncio.get_running_loop()
        look_up = loop.getaddrinfo

        async def checked_only(host: str, *args: Any, **options: Any) -> list[Any]:
            """Resolve to the addresses that the guard checked, since the name's DNS may have changed."""
            names = self.addresses.get(host) or [host]
            return [address for name in names for address in await look_up(name, *args, **options)]

        loop.getaddrinfo = checked_only
        await ask_parent({"listening": ctx.master.addons.get("proxyserver").listen_addrs()[0][1]})

    async def http_connect(self, flow: Any) -> None:
        await self._guard(flow)

    def tls_clienthello(self, hello: Any) -> None:
        # Other hosts' connections are not intercepted: the browser sees their own certificates.
        hello.ignore_connection = hello.context.server.address[0] not in self.recorded

    async def requestheaders(self, flow: Any) -> None:
        await self._guard(flow)
        flow.request.stream = flow.response is None
        if self._is_recorded(flow):
            flow.request.anticache()  # A page that the browser has already would come without its body.

    def responseheaders(self, flow: Any) -> None:
        if flow.metadata.get("refused"):
            return
        flow.response.stream = True
        if self._is_recorded(flow):
            body = flow.metadata["body"] = bytearray()

            def keep(block: bytes) -> bytes:
                body.extend(block[: SETUP["max_body"] + 1 - len(body)])
                return block

            flow.response.stream = keep

    async def response(self, flow: Any) -> None:
        if "body" in flow.metadata:
            server = flow.server_conn
            exchange = {
                "url": flow.request.url,
                "time": flow.request.timestamp_start,
                "status": flow.response.status_code,
                "reason": flow.response.reason,
                "sent": list(flow.request.headers.items(multi=True)),
                "received": list(flow.response.headers.items(multi=True)),
                # Behind an outbound proxy the peer is that proxy.
                "address": server.peername[0] if server.peername and not server.via else "",
                "certificates": [certificate.to_pem().decode() for certificate in server.certificate_list],
            }
            await ask_parent({"exchange": exchange}, bytes(flow.metadata.pop("body")))

    async def _guard(self, flow: Any) -> None:
        flow.metadata["refused"] = True  # Until it is known to be otherwise.
        if flow.response is not None:
            return
        host = flow.request.host
        # mitmproxy lets a request through when a hook fails.
        flow.response = http.Response.make(502)
        verdict = await ask_parent({"host": host})
        if "refusal" in verdict:
            flow.response = http.Response.make(403, verdict["refusal"], {"Content-Type": "text/plain; charset=utf-8"})
            return
        flow.response, flow.metadata["refused"], self.addresses[host] = None, False, verdict["addresses"]
        if verdict["recorded"]:
            self.recorded.add(host)

    def _is_recorded(self, flow: Any) -> bool:
        # What is sent by POST is often a password.
        return bool(flow.request.method == "GET" and flow.request.host in self.recorded)

    @staticmethod
    def _end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)


addons = [RecorderAddon()]
