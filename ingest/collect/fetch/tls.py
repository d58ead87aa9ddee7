"""TLS connections that are verified up to a root of this machine, even if the server omits an intermediate."""

import ssl
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache
from typing import Any

from ingest.collect.fetch.connections import Connection, Dialer

ISSUER_MISSING = (2, 20, 21)
"""OpenSSL's UNABLE_TO_GET_ISSUER_CERT, its …_LOCALLY, and UNABLE_TO_VERIFY_LEAF_SIGNATURE."""
MAX_REMEMBERED = 1000

_issuers_of_server: dict[tuple[str, int], tuple[bytes, ...]] = {}
"""What completed a server's chain the last time, so that a page's other requests take one handshake each."""


def connect_securely(dialer: Dialer, download: Callable[[str], bytes]) -> Connection:
    """Return a verified connection, or raise `ssl.SSLError`. No request is sent over any other.

    `download` gives the body at a URL, or nothing if it cannot be had.
    """
    server = (dialer.host, dialer.port)
    if issuers := _issuers_of_server.get(server):
        try:
            return _verified(dialer, issuers)
        except ssl.SSLCertVerificationError:
            _issuers_of_server.pop(server, None)
    try:
        return _verified(dialer, ())
    except ssl.SSLCertVerificationError as error:
        refusal = error
    if refusal.verify_code not in ISSUER_MISSING:
        raise refusal
    from ingest.collect.fetch.issuers import missing_issuers  # Slow to import, and seldom needed.

    for issuers in missing_issuers(_unverified_certificates(dialer), download):
        try:
            connection = _verified(dialer, issuers)
        except ssl.SSLCertVerificationError as error:
            if error.verify_code not in ISSUER_MISSING:
                raise
        else:
            if len(_issuers_of_server) >= MAX_REMEMBERED:
                _issuers_of_server.clear()
            _issuers_of_server[server] = issuers
            return connection
    raise refusal


def _verified(dialer: Dialer, issuers: tuple[bytes, ...]) -> Connection:
    connection = _handshake(dialer, _verifying_context(ssl.get_default_verify_paths(), issuers))
    chain = _in_der(_session_of(connection).get_verified_chain())
    # `ssl` takes the issuers only into its store of roots, so one that signs itself would pass for a root.
    if chain[-1] in issuers:
        connection.close()
        raise ssl.SSLError(ssl.SSL_ERROR_SSL, "self-signed certificate in certificate chain")
    connection.fetched_issuers = tuple(
        link for link in chain if link in issuers and link not in connection.certificates
    )
    return connection


def _unverified_certificates(dialer: Dialer) -> tuple[bytes, ...]:
    """Shake hands only to see the certificates, which a failed verification does not give."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with closing(_handshake(dialer, context)) as connection:
        return connection.certificates


def _handshake(dialer: Dialer, context: ssl.SSLContext) -> Connection:
    connection = dialer.dial()
    try:
        connection.socket = context.wrap_socket(connection.socket, server_hostname=dialer.host)
        connection.certificates = _in_der(_session_of(connection).get_unverified_chain())
    except BaseException:
        connection.close()
        raise
    return connection


@lru_cache(maxsize=16)
def _verifying_context(roots: ssl.DefaultVerifyPaths, issuers: tuple[bytes, ...]) -> ssl.SSLContext:
    """`roots` is where OpenSSL will read them from. It is a parameter so that the cache follows `SSL_CERT_FILE`."""
    context = ssl.create_default_context()
    # From Python 3.13 the default lets a chain end short of a root, and refuses small flaws that browsers pass.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST
    if issuers:
        context.load_verify_locations(cadata=b"".join(issuers))
    return context


def _session_of(connection: Connection) -> Any:
    """Return the object that has the chains. A socket has methods for them only from Python 3.13."""
    return connection.socket._sslobj  # type: ignore[attr-defined]


def _in_der(chain: list[Any]) -> tuple[bytes, ...]:
    return tuple(ssl.PEM_cert_to_DER_cert(certificate.public_bytes()) for certificate in chain)
