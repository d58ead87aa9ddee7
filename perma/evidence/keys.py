"""The installation's signing keys. The ledger lists their public halves, and the home keeps the private ones."""

import base64
import hashlib
import os
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import itemgetter
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import ledger
from ingest.archive.ledger import EntryKind
from ingest.archive.models import LedgerState
from ingest.archive.storage import atomic_write, home
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.health import HealthCheck
from ingest.warc.timestamps import timestamp_of

KEYS_FOLDER = Path("kept", "signing-keys")


@dataclass(frozen=True, slots=True)
class SigningKey:
    """The public half of one of this archive's keys."""

    public_key: str
    """Its SubjectPublicKeyInfo in Base64, as a package carries it."""
    created_at: datetime
    retired_at: datetime | None
    revoked_at: datetime | None
    """When it was declared to be in other hands. Nothing that it signed is then trusted."""

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(base64.b64decode(self.public_key))

    @property
    def path(self) -> Path:
        """Where its private half is."""
        return home() / KEYS_FOLDER / f"{self.fingerprint}.pem"

    @property
    def pem(self) -> str:
        key = serialization.load_der_public_key(base64.b64decode(self.public_key))
        return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()

    def as_json(self) -> dict[str, str | None]:
        return {
            "fingerprint": self.fingerprint,
            "publicKey": self.public_key,
            "pem": self.pem,
            "created": timestamp_of(self.created_at),
            "retired": timestamp_of(self.retired_at) if self.retired_at else None,
            "revoked": timestamp_of(self.revoked_at) if self.revoked_at else None,
        }


def fingerprint_of(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()


def typed_fingerprint(text: str) -> str:
    """Read a fingerprint as people copy one: in either case, and with colons or spaces."""
    digits = re.sub(r"^sha-?256|[\s:]", "", text.strip().lower())
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise Refusal(_("A key's fingerprint has 64 hexadecimal digits."))
    return digits


def known_keys() -> list[SigningKey]:
    """Return every key that this archive has had, newest first. A key is retired by the making of the next."""
    ledger.catch_up()
    return _recorded_keys()


def published_keys() -> list[SigningKey]:
    """Return `known_keys`, making the first if there is none. The first in the list is the one that signs."""
    if keys := known_keys():
        return keys
    with ledger.locked():
        if not _recorded_keys():
            _make_key()
        return _recorded_keys()


def rotate_key() -> None:
    """Make a new key, which signs from now on. The earlier ones stay published, so their packages stay valid."""
    with ledger.locked():
        _make_key()


def revoke_key(fingerprint: str) -> None:
    """Distrust all that a stolen key signed, for good. If it is the current key, a new one takes its place first."""
    with ledger.locked():
        if (state := ledger.state_of(EntryKind.SIGNING_KEY, fingerprint)) is None:
            raise Refusal(_("This archive has never had a key with that fingerprint."))
        if fingerprint == _recorded_keys()[0].fingerprint:
            _make_key()
        ledger.write(EntryKind.SIGNING_KEY, {fingerprint: {"revoked_at": timezone.now().isoformat(), **state}})


def private_key(key: SigningKey) -> ec.EllipticCurvePrivateKey:
    """Load a key's private half, or raise `Unavailable`. A lost key is never quietly replaced."""
    if loaded := load_key_file(key.path):
        return loaded
    raise Unavailable(
        f"The signing key {key.path} is missing, damaged or unreadable. "
        "Copy it from a backup, or make a new one with “hramba signingkey --rotate”."
    )


def load_key_file(path: Path) -> ec.EllipticCurvePrivateKey | None:
    """Return the private key in a file, or None unless it is the one whose fingerprint names the file."""
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except (OSError, ValueError, TypeError):
        return None
    if isinstance(key, ec.EllipticCurvePrivateKey) and fingerprint_of(_public_half(key)) == path.stem:
        return key
    return None


def check() -> HealthCheck:
    if not (keys := known_keys()):
        return HealthCheck("signing key", True, "It is made when it is first needed.")
    try:
        private_key(keys[0])
    except Unavailable as fault:
        return HealthCheck("signing key", False, str(fault))
    return HealthCheck("signing key", True, keys[0].fingerprint)


def _recorded_keys() -> list[SigningKey]:
    states = LedgerState.objects.filter(kind=EntryKind.SIGNING_KEY).values_list("state", flat=True)
    keys: list[SigningKey] = []
    for state in sorted(filter(None, states), key=itemgetter("created_at", "public_key"), reverse=True):
        created_at, retired_at = datetime.fromisoformat(state["created_at"]), keys[-1].created_at if keys else None
        revoked_at = datetime.fromisoformat(state["revoked_at"]) if "revoked_at" in state else None
        keys.append(SigningKey(state["public_key"], created_at, retired_at, revoked_at))
    return keys


def _make_key() -> None:
    """Write the private half first, so that a published key can always sign. Call inside `ledger.locked`."""
    key = ec.generate_private_key(ec.SECP384R1())
    public_key = _public_half(key)
    fingerprint = fingerprint_of(public_key)
    with atomic_write(home() / KEYS_FOLDER / f"{fingerprint}.pem") as stream:
        os.fchmod(stream.fileno(), 0o600)
        encoding, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        stream.write(key.private_bytes(encoding, form, serialization.NoEncryption()))
    # The new key must be the newest even if this machine's clock is behind another's.
    created_at = max([timezone.now(), *(older.created_at + timedelta(microseconds=1) for older in _recorded_keys())])
    state = {
        "public_key": base64.b64encode(public_key).decode(),
        "created_at": created_at.isoformat(timespec="microseconds"),
    }
    ledger.write(EntryKind.SIGNING_KEY, {fingerprint: state})


def _public_half(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
