"""`datapackage-digest.json`, in the anonymous form of the WACZ signing specification.

The specification says only “ECDSA”. wabac.js verifies nothing but P-384 with SHA-256 and a raw signature.
"""

import base64
import hashlib

import msgspec
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature

from perma.evidence.keys import SigningKey, fingerprint_of, private_key

MANIFEST, DIGEST = "datapackage.json", "datapackage-digest.json"
NUMBER_SIZE = 48
"""The raw signature is the numbers r and s, each in this many bytes."""


class SignedData(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    hash: str
    created: str = ""
    software: str = ""
    version: str = ""
    signature: str
    public_key: str = ""
    domain: str | msgspec.UnsetType = msgspec.UNSET
    """Only in the specification's other form, which has a certificate in the place of `public_key`."""


class PackageDigest(msgspec.Struct, frozen=True, rename="camel"):
    path: str
    hash: str
    signed_data: SignedData | None = None


def hash_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def sign_manifest(manifest: bytes, created: str, key: SigningKey) -> bytes:
    """Return a manifest's digest file. The signature is deterministic (RFC 6979), so the bytes are always the same."""
    manifest_hash = hash_of(manifest)
    encoded = private_key(key).sign(manifest_hash.encode(), ec.ECDSA(hashes.SHA256(), deterministic_signing=True))
    raw = b"".join(number.to_bytes(NUMBER_SIZE) for number in decode_dss_signature(encoded))
    return digest_file(manifest_hash, created, base64.b64encode(raw).decode(), key.public_key)


def digest_file(manifest_hash: str, created: str, signature: str, public_key: str) -> bytes:
    """Return the one form in which Hramba writes a digest file.

    No signature covers this file, so a check compares it with this form, which can therefore never change.
    """
    signed = SignedData(
        hash=manifest_hash, created=created, software="Hramba", version="1", signature=signature, public_key=public_key
    )
    return msgspec.json.encode(PackageDigest(MANIFEST, manifest_hash, signed))


def signer_of(signed: SignedData) -> str | None:
    """Return the fingerprint of the key that made a signature, or None if the signature is not valid."""
    try:
        public_key, raw = (base64.b64decode(text, validate=True) for text in (signed.public_key, signed.signature))
        key = serialization.load_der_public_key(public_key)
        if not isinstance(key, ec.EllipticCurvePublicKey) or len(raw) != 2 * ((key.curve.key_size + 7) // 8):
            return None
        r, s = int.from_bytes(raw[: len(raw) // 2]), int.from_bytes(raw[len(raw) // 2 :])
        key.verify(encode_dss_signature(r, s), signed.hash.encode(), ec.ECDSA(hashes.SHA256()))
    except (ValueError, InvalidSignature, UnsupportedAlgorithm):
        return None
    return fingerprint_of(public_key)
