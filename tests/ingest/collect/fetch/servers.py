"""Loopback servers that answer with whatever bytes a test gives them, as no decent web server would."""

import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

import trustme


def reply(body=b"", status="200 OK", **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status}\r\n{lines}Content-Length: {len(body)}\r\n\r\n".encode() + body


def tls_for(authority: trustme.CA, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    return context


def trust(authority: trustme.CA, monkeypatch, folder):
    """Make the authority a root of this machine for one test."""
    authority.cert_pem.write_to_path(path := folder / "roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(path))


@contextmanager
def raw_server(answer, host="127.0.0.1", tls=None):
    """`answer` is bytes, or a function of the request's head that gives bytes or yields them in pieces."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            server.connections += 1
            with suppress(OSError), tls.wrap_socket(self.request, server_side=True) if tls else self.request as peer:
                head = peer.recv(65536).decode("latin-1")
                server.requests.append(head)
                pieces = answer(head) if callable(answer) else answer
                for piece in [pieces] if isinstance(pieces, bytes) else pieces:
                    peer.sendall(piece)

    class Server(socketserver.ThreadingTCPServer):
        request_queue_size = 128

    with Server((host, 0), Handler) as server:
        server.daemon_threads, server.requests, server.connections = True, [], 0
        server.port = server.server_address[1]
        server.url = f"{'https' if tls else 'http'}://{host}:{server.port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
