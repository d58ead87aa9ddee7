"""Certificates of any shape for tests. trustme cannot say where an issuer is to be had."""

import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import AuthorityInformationAccessOID, NameOID

HOST = "site.localhost"


@dataclass
class Issued:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def der(self):
        return self.certificate.public_bytes(Encoding.DER)

    @property
    def pem(self):
        return self.certificate.public_bytes(Encoding.PEM)


def issue(name, by=None, *, issuer_at=(), days=10, authority=None, issuer_name=None):
    """A name with a dot is a server's. Without `by` the certificate signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    issuer = by.certificate.subject if by else _name(issuer_name or name)
    dates = (now - timedelta(days=30), now + timedelta(days=days))
    builder = x509.CertificateBuilder(issuer, _name(name), key.public_key(), x509.random_serial_number(), *dates)
    builder = builder.add_extension(
        x509.BasicConstraints("." not in name if authority is None else authority, None), True
    )
    if "." in name:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    if issuer_at:
        method = AuthorityInformationAccessOID.CA_ISSUERS
        places = [x509.AccessDescription(method, x509.UniformResourceIdentifier(url)) for url in issuer_at]
        builder = builder.add_extension(x509.AuthorityInformationAccess(places), False)
    return Issued(builder.sign(by.key if by else key, hashes.SHA256()), key)


def presenting(folder, own, *others):
    """Return the TLS context of a server that sends exactly these certificates."""
    key = own.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (path := folder / "server.pem").write_bytes(key + b"".join(issued.pem for issued in (own, *others)))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def trusted_root(monkeypatch, folder):
    (path := folder / "roots.pem").write_bytes((root := issue("Root")).pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    return root


def _name(text):
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])
