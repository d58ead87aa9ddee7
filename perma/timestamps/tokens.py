"""RFC 3161 requests and responses. Importing this module is slow, because of pyHanko."""

import hashlib
import warnings
from dataclasses import dataclass
from datetime import datetime

from asn1crypto import tsp, x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.utils import CryptographyDeprecationWarning

with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
    from pyhanko.sign.general import extract_signer_info
    from pyhanko.sign.validation.generic_cms import extract_certs_for_validation, validate_sig_integrity

GRANTED = ("granted", "granted_with_mods")
DIGESTS = ("sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512")
MAX_NAME = 200


class BadToken(Exception):
    """A response that is not a sound stamp of the data. The message is a technical detail, in English."""


class NotGranted(BadToken):
    """The authority's refusal, in its own words."""


@dataclass(frozen=True, slots=True)
class Token:
    time: datetime
    nonce: int | None
    authority: str
    """The name in the signer's certificate."""
    fingerprint: str
    """The SHA-256 of that certificate."""


def request_for(data: bytes, nonce: int) -> bytes:
    imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": hashlib.sha256(data).digest()}
    return bytes(tsp.TimeStampReq({"version": 1, "message_imprint": imprint, "nonce": nonce, "cert_req": True}).dump())


def verified_token(response: bytes, data: bytes) -> Token:
    """Check that a response stamps the data, and is signed under the time-stamping certificate that it carries.

    Whether to trust the holder of that certificate is not decided here.
    """
    try:
        return _verified(tsp.TimeStampResp.load(response, strict=True), data)
    # asn1crypto parses lazily, so malformed input can fail at any access.
    except (ValueError, TypeError, LookupError, AttributeError, NotImplementedError, UnsupportedAlgorithm) as error:
        raise BadToken("not a well-formed RFC 3161 response") from error


def _verified(response: tsp.TimeStampResp, data: bytes) -> Token:
    # The library's type demands a token, which a refusal lacks.
    status = tsp.PKIStatusInfo.load(response.contents)
    if status["status"].native not in GRANTED:
        raise NotGranted("; ".join(status["status_string"].native or [str(status["status"].native)]))
    signed = response["time_stamp_token"]["content"]
    content = signed["encap_content_info"]["content"]
    signer, certificate = extract_signer_info(signed), extract_certs_for_validation(signed).signer_cert
    if (algorithm := signer["digest_algorithm"]["algorithm"].native) not in DIGESTS:
        raise BadToken(f"signed with the digest {algorithm}")
    digest = hashlib.new(algorithm, bytes(content)).digest()
    if not signer["signed_attrs"] or not all(validate_sig_integrity(signer, certificate, "tst_info", digest)):
        raise BadToken("wrong signature")
    info = content.parsed.native
    imprint = info["message_imprint"]
    if (imprint["hash_algorithm"]["algorithm"], imprint["hashed_message"]) != ("sha256", hashlib.sha256(data).digest()):
        raise BadToken("it stamps other data")
    _check_certificate(certificate, info["gen_time"])
    return Token(info["gen_time"], info["nonce"], _name_of(certificate), certificate.sha256.hex())


def _check_certificate(certificate: x509.Certificate, time: datetime) -> None:
    """Apply RFC 3161, section 2.3, as `openssl ts -verify` will."""
    usage = certificate.extended_key_usage_value
    if not usage or usage.native != ["time_stamping"] or "extended_key_usage" not in certificate.critical_extensions:
        raise BadToken("the certificate is not for time stamping")
    if not certificate.not_valid_before <= time <= certificate.not_valid_after:
        raise BadToken("the certificate was not valid at that time")


def _name_of(certificate: x509.Certificate) -> str:
    subject = certificate.subject.native
    names = dict.fromkeys(str(subject[part]) for part in ("common_name", "organization_name") if part in subject)
    return "".join(filter(str.isprintable, ", ".join(names) or certificate.subject.human_friendly))[:MAX_NAME]
