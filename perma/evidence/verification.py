"""Checking a downloaded package: its files against its manifest, that against its signature, and whose key made it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import IO, Any, TypeVar

import msgspec
from django.conf import settings
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.warc.timestamps import timestamp_of
from perma.evidence.keys import SigningKey, known_keys
from perma.evidence.signatures import DIGEST, MANIFEST, PackageDigest, digest_file, hash_of, signer_of
from perma.evidence.statements import STATEMENT, CaptureStatement, readable_time, stamp_text
from perma.evidence.zip_members import BadPackage, ZipMembers
from perma.models import Link
from perma.timestamps.proofs import PROOF_FILES, Proof, check_proof

MAX_FAULTS = 20
MAX_QUOTED = 150

Parsed = TypeVar("Parsed")


class Resource(msgspec.Struct):
    path: str
    hash: str


class Manifest(msgspec.Struct):
    resources: list[Resource]
    created: str = ""


@dataclass(slots=True)
class PackageCheck:
    """What a check found. `statement` and `stamp` are given only for a package that passes."""

    faults: list[str] = field(default_factory=list)
    fingerprint: str | None = None
    """Of the key that made a valid signature, whoever holds it."""
    own_key: SigningKey | None = None
    statement: CaptureStatement | None = None
    stamp: Proof | None = None

    @property
    def intact(self) -> bool:
        return not self.faults

    @property
    def signed_by(self) -> str | None:
        """Say whose key it is. A package's own word for that is never taken."""
        if self.own_key:
            return f"{settings.HRAMBA_NAME} ({settings.HRAMBA_BASE_URL})"
        return self.fingerprint and _("not this archive, but the key %(key)s") % {"key": self.fingerprint}

    @property
    def verdict(self) -> str:
        return _("The package is intact") if self.intact else _("The package fails the check")

    @property
    def facts(self) -> list[tuple[str, str]]:
        """Return what a person is told, with a label for each."""
        facts = [(_("Signed by"), self.signed_by)] if self.signed_by else []
        if self.own_key:
            facts.append((_("Signing key"), self.own_key.fingerprint))
            if self.own_key.retired_at:
                facts.append((_("The key was retired"), readable_time(self.own_key.retired_at)))
        if statement := self.statement:
            is_crawl = statement.method == Link.Method.CRAWL
            facts += [
                (_("Permanent link"), statement.link),
                (_("Address"), statement.routed_url),
                (
                    _("Captured, by the crawler's record") if is_crawl else _("Captured"),
                    readable_time(statement.captured),
                ),
                (_("SHA-256 of the content"), statement.payload_sha256),
                (_("Time stamp"), stamp_text(self.stamp)),
            ]
        return facts

    def as_json(self) -> dict[str, Any]:
        retired_at = self.own_key and self.own_key.retired_at
        return {
            "intact": self.intact,
            "signed_by": self.signed_by,
            "timestamp": self.stamp and timestamp_of(self.stamp.time),
            "faults": self.faults,
            "fingerprint": self.fingerprint,
            "own_key": bool(self.own_key),
            "key_retired": retired_at and timestamp_of(retired_at),
            "capture": msgspec.to_builtins(self.statement),
        }


def check_package(stream: IO[bytes], trusted: Collection[str] = ()) -> PackageCheck:
    """Check a package. It passes only if a key of this archive signed it, or one with a `trusted` fingerprint."""
    check = PackageCheck()
    try:
        members = ZipMembers(stream)
        manifest = _parse(members, MANIFEST, Manifest)
        check.faults += _file_faults(members, manifest)[:MAX_FAULTS]
        _check_signature(members, manifest, trusted, check)
        if check.intact:
            _read_evidence(members, check)
    except Refusal as fault:
        check.faults.append(str(fault))
    return check


def _file_faults(members: ZipMembers, manifest: Manifest) -> list[str]:
    listed, present = {resource.path: resource.hash for resource in manifest.resources}, set(members.names)
    changed = {name for name in present & set(listed) if members.hash_of(name) != listed[name]}
    kinds = (
        (_("The file %(name)s was changed."), changed),
        (_("The file %(name)s is missing."), set(listed) - present),
        (_("The file %(name)s was added."), present - {*listed, MANIFEST, DIGEST}),
        (_("The file %(name)s is in the package twice."), members.doubled),
    )
    return [message % {"name": _quoted(name)} for message, names in kinds for name in sorted(names)]


def _check_signature(members: ZipMembers, manifest: Manifest, trusted: Collection[str], check: PackageCheck) -> None:
    digest = _parse(members, DIGEST, PackageDigest)
    if (signed := digest.signed_data) is None:
        raise BadPackage(_("The package is not signed. If it is an old download of this archive's, download it again."))
    if signed.domain and not signed.public_key:
        message = _("It is not this archive's package. It says that %(domain)s signed it, which was not checked.")
        raise BadPackage(message % {"domain": _quoted(signed.domain)})
    check.fingerprint = signer_of(signed)
    if check.fingerprint is None:
        raise BadPackage(_("The signature is not valid."))
    check.own_key = next((key for key in known_keys() if key.fingerprint == check.fingerprint), None)
    if signed.hash != hash_of(members.read(MANIFEST)):
        raise BadPackage(_("The file %(name)s was changed.") % {"name": MANIFEST})
    if check.own_key and check.own_key.revoked_at:
        raise BadPackage(
            _(
                "The archive has revoked the key that signed it, since somebody else may have that key. "
                "Download the link again."
            )
        )
    if not (check.own_key or check.fingerprint in trusted):
        raise BadPackage(
            _(
                "It is signed with a key that has never been this archive's. Anybody can make a key, and sign a "
                "changed package with it. If the package is another archive's, check it there."
            )
        )
    if members.read(DIGEST) != digest_file(signed.hash, manifest.created, signed.signature, signed.public_key):
        raise BadPackage(_("The file %(name)s was changed.") % {"name": DIGEST})


def _read_evidence(members: ZipMembers, check: PackageCheck) -> None:
    statement = _parse(members, STATEMENT, CaptureStatement)
    if files := {name: members.read(name) for name in PROOF_FILES if name in members.names}:
        check.stamp = check_proof(
            files,
            url=statement.routed_url,
            captured_at=statement.captured,
            payload_sha256=statement.payload_sha256,
            rendered_sha256=statement.rendered_sha256,
        )
    check.statement = statement


def _parse(members: ZipMembers, name: str, form: type[Parsed]) -> Parsed:
    try:
        return msgspec.json.decode(members.read(name), type=form)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise BadPackage(_("The file %(name)s cannot be read.") % {"name": name}) from None


def _quoted(text: str) -> str:
    """Return a stranger's text so that it cannot pass for a sentence of the check's own."""
    return f"“{ascii(text[:MAX_QUOTED])[1:-1]}”" if not re.fullmatch(r"[\w./-]{1,150}", text, re.ASCII) else text
