import json
import select
import socket
import sys

import httpx

from tests import warcs
from tests.installations import wait_for

URL, MIB = "https://x.si/", 1 << 20


def start_gunicorn(installation):
    module = "portal.operations.web_server"
    server = installation.launch("web", [sys.executable, "-m", module, "127.0.0.1", str(installation.port), "1"])

    def listens():
        assert server.poll() is None, server.log.read_text()
        with socket.socket() as connection:
            return connection.connect_ex(("127.0.0.1", installation.port)) == 0

    wait_for(listens)


def send_chunks(installation, path, chunks, key=""):
    """Send framed chunks until the server answers. Return the status, and how many bytes were sent."""
    signed = f"Authorization: ApiKey {key}\r\n" if key else ""
    with socket.create_connection(("127.0.0.1", installation.port), timeout=60) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{signed}Transfer-Encoding: chunked\r\n\r\n"
        connection.sendall(head.encode())
        sent = 0
        for chunk in chunks:
            if select.select([connection], [], [], 0)[0]:
                break
            try:
                connection.sendall(chunk)
            except ConnectionError:
                break
            sent += len(chunk)
        return int(connection.recv(100).split()[1]), sent


def test_a_chunked_body_counts_and_has_the_limits_of_a_declared_one(installation, site):
    installation.env |= {"HRAMBA_UPLOAD_MIB": "24", "HRAMBA_CHROMIUM": "off"}
    installation.add_user("ana", "librarian")
    key = installation.run("token", "ana").stdout.strip()
    start_gunicorn(installation)
    with httpx.Client(base_url=installation.local, headers={"Authorization": f"ApiKey {key}"}, timeout=60) as api:

        def chunked(method, path, body, media_type="application/json"):
            response = api.request(
                method, path, content=iter([body[:5], body[5:]]), headers={"Content-Type": media_type}
            )
            assert response.request.headers["Transfer-Encoding"] == "chunked"
            return response

        code = chunked("POST", "/v1/archives/", json.dumps({"url": site.add("/", "<p>Stran")}).encode()).json()["guid"]
        assert chunked("PATCH", f"/v1/archives/{code}/", b'{"is_private": true}').json()["is_private"] is True

        # More than an anonymous client may send, so the key's role counts.
        warc = warcs.response(URL, b"x" * 18 * MIB, type="application/octet-stream")
        upload = httpx.Request("POST", installation.local, files={"file": ("a.warc", warc)})
        assert chunked("POST", "/api/v1/files", upload.read(), upload.headers["Content-Type"]).is_success
        assert any(path.read_bytes() == warc for path in installation.home.rglob("*") if path.is_file())

    endless = [b"100000\r\n" + b"x" * MIB + b"\r\n"] * 200
    for who, limit in (("", 16), (key, 24)):
        status, sent = send_chunks(installation, "/api/v1/files", endless, who)
        assert status == 413 and limit * MIB < sent < 100 * MIB
    assert send_chunks(installation, "/v1/archives/", [b"zz\r\n{}\r\n0\r\n\r\n"], key)[0] == 400
