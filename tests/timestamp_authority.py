"""An RFC 3161 time-stamping authority on loopback, answered by `openssl ts`.

Import the fixture with `from tests.timestamp_authority import authority  # noqa: F401`, make links, and call
`perma.timestamps.stamping.stamp_due()`.
"""

import subprocess
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests import needs

CONFIGURATION = """\
[tsa]
default_tsa = authority
[authority]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
"""


class Authority:
    """Its certificate is issued by an intermediate, under a root. `sends` names those that it adds to its own."""

    def __init__(self, folder, name="Test Time Authority", sends=("intermediate", "root"), key=None):
        self.folder, self.requests = folder, []
        self.answer = lambda query: (200, self.reply(query))
        """Replace it to make the authority misbehave. It gives a status and a body, or pieces of a body."""
        self._openssl, self._one_at_a_time = needs.program("openssl"), threading.Lock()
        folder.mkdir(parents=True, exist_ok=True)
        root = self._issue("root", "Test Root")
        self._issue("signer", name, self._issue("intermediate", "Test Intermediate", root), key)
        (folder / "chain.pem").write_bytes(b"".join((folder / f"{sent}.pem").read_bytes() for sent in sends))
        (folder / "tsa.cnf").write_text(CONFIGURATION + ("certs = chain.pem\n" if sends else ""))
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/tsa"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, query):
        command = [self._openssl, "ts", "-reply", "-config", "tsa.cnf", "-queryfile", "query.tsq"]
        with self._one_at_a_time:
            (self.folder / "query.tsq").write_bytes(query)
            return subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _issue(self, role, name, issuer=None, key=None):
        key, now = key or ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        issuer_name, issuer_key = issuer or (subject, key)
        builder = x509.CertificateBuilder(
            issuer_name, subject, key.public_key(), x509.random_serial_number(), now - timedelta(1), now + timedelta(30)
        ).add_extension(x509.BasicConstraints(ca=role != "signer", path_length=None), critical=True)
        if role == "signer":
            usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
            builder = builder.add_extension(usage, critical=True)
        (self.folder / f"{role}.pem").write_bytes(builder.sign(issuer_key, hashes.SHA256()).public_bytes(Encoding.PEM))
        (self.folder / f"{role}.key").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        return subject, key

    def _handler(authority):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                query = self.rfile.read(int(self.headers["Content-Length"]))
                authority.requests.append((self.path, self.headers, query))
                status, body = authority.answer(query)
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", "application/timestamp-reply")
                    self.send_header("Location", "/elsewhere")
                    self.end_headers()
                    self.wfile.writelines([body] if isinstance(body, bytes) else body)

            def log_message(self, *arguments):
                pass

        return Handler


@pytest.fixture
def authority(settings, tmp_path):
    """An authority that the archive is set to use. For an `installation`, put its `url` in the environment."""
    server = Authority(tmp_path / "authority")
    settings.HRAMBA_TIMESTAMP_URL = server.url
    yield server
    server.stop()
