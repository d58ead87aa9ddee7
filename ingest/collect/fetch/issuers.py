"""The intermediate certificates that a server omits, fetched from where its certificate says they are (AIA).

Nothing here is trusted: these are only candidates, with which the TLS library tries to reach a trusted root.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

MAX_DOWNLOADS = 4
CA_ISSUERS = AuthorityInformationAccessOID.CA_ISSUERS
UNREADABLE = (ValueError, UnsupportedAlgorithm, x509.InvalidVersion, x509.DuplicateExtension)
FORMATS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda body: [x509.load_der_x509_certificate(body)],
    pkcs7.load_der_pkcs7_certificates,
    x509.load_pem_x509_certificates,  # RFC 5280 allows only the first two, but some authorities serve this.
)


def missing_issuers(sent: Sequence[bytes], download: Callable[[str], bytes]) -> Iterator[tuple[bytes, ...]]:
    """Yield the issuers above the certificates that a server sent, in DER: one level, then two, and so on."""
    issuers: tuple[bytes, ...] = ()
    with suppress(*UNREADABLE, x509.UnsupportedGeneralNameType):
        highest = _highest([x509.load_der_x509_certificate(certificate) for certificate in sent])
        urls = _issuer_urls(highest)
        for _download in range(MAX_DOWNLOADS):
            if not urls:
                return
            offered = _certificates_in(download(urls.pop(0)))
            # A root is of no use: it counts only if the machine has it already.
            if found := [issuer for issuer in offered if highest.issuer == issuer.subject != issuer.issuer]:
                issuers += tuple(issuer.public_bytes(Encoding.DER) for issuer in found)
                yield issuers
                highest = found[0]
                urls = _issuer_urls(highest)


def _highest(sent: list[x509.Certificate]) -> x509.Certificate:
    """Return the last certificate that the server's own leads to, in whatever order and company they came."""
    highest, others = sent[0], {certificate.subject: certificate for certificate in sent[1:]}
    while highest.issuer in others:
        highest = others.pop(highest.issuer)
    return highest


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    """Only plain HTTP is taken, as in Chromium: over HTTPS one missing issuer could lead to another without end."""
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except x509.ExtensionNotFound:
        return []
    places = (entry.access_location for entry in access if entry.access_method == CA_ISSUERS)
    urls = (place.value for place in places if isinstance(place, x509.UniformResourceIdentifier))
    return [url for url in urls if url.lower().startswith("http://")]


def _certificates_in(body: bytes) -> list[x509.Certificate]:
    for read in FORMATS:
        with suppress(*UNREADABLE):
            return read(body)
    return []
