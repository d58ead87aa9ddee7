"""A link's proof of time, as files for its package, and the checks of such files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from asn1crypto import pem, tsp
from django.utils.translation import gettext as _

from ingest.archive.storage import home
from ingest.exceptions import Refusal, Unavailable
from perma.models import Link
from perma.timestamps import statements
from perma.timestamps.models import LinkStamp

STATEMENT = "timestamp/statement.txt"
DIGESTS = "timestamp/digests.txt"
TOKEN = "timestamp/stamp.tsr"
CERTIFICATE = "timestamp/authority.pem"
PROOF_FILES = (STATEMENT, DIGESTS, TOKEN, CERTIFICATE)
LATE_AFTER = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Proof:
    """An authority's word that a capture existed at `time`. The time of capture is only the archive's word."""

    files: dict[str, bytes]
    """By their paths in the package."""
    time: datetime
    captured_at: datetime
    payload_sha256: str
    rendered_sha256: str
    """Of the page as its scripts left it, if they changed it."""
    authority: str
    """The name in its certificate, which anybody can claim: the fingerprint tells who it is."""
    fingerprint: str
    """The SHA-256 of its certificate, in hexadecimal."""

    @property
    def is_late(self) -> bool:
        return self.time - self.captured_at > LATE_AFTER

    @property
    def sentence(self) -> str:
        """What the stamp proves, and what it does not."""
        values = {"authority": self.authority, "time": f"{self.time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"}
        if self.is_late:
            return (
                _(
                    "%(authority)s attests that this copy existed at %(time)s. "
                    "The stamp is later than the capture, and does not attest when the capture was made."
                )
                % values
            )
        return _("%(authority)s attests that this copy existed at %(time)s.") % values

    def shell_lines(self) -> list[str]:
        """Return a check for `sh -e`, given `get MEMBER`, which prints a file, and `sha`, which hashes its input.

        `-attime` keeps it working after the authority's certificate has expired.
        """
        return [
            f"S=$(get {STATEMENT} | tee statement.txt); get {DIGESTS} >digests.txt",
            f"get {TOKEN} >stamp.tsr; get {CERTIFICATE} >authority.pem",
            f'[ "${{S#*sha256: {self.payload_sha256}}}" != "$S" ]',
            *([f'[ "${{S#*rendered: {self.rendered_sha256}}}" != "$S" ]'] if self.rendered_sha256 else []),
            "case $(cat digests.txt) in *$(sha <statement.txt)*) cat statement.txt;; *) false;; esac",
            "openssl ts -verify -data digests.txt -in stamp.tsr -CAfile authority.pem -partial_chain \\",
            f"  -attime {int(self.time.timestamp())}; openssl ts -reply -in stamp.tsr -text",
        ]


def proof_of(link: Link) -> Proof | None:
    """Return the link's proof, which never changes, or None while it has no stamp. It costs two queries.

    Raises `Unavailable` if the stamp's files are lost or damaged, since a package without them would differ.
    """
    row = LinkStamp.objects.filter(code=link.code).select_related("stamp").first()
    if not (row and (stamp := row.stamp) and (found := statements.stamped_captures([link]))):
        return None
    page, rendered = found[link.code]
    statement = statements.link_statement(link, page, rendered, row.salt)
    files = {STATEMENT: statement}
    lost = Unavailable(_("The files of this link's time stamp are missing or damaged."))
    for name, path in ((DIGESTS, stamp.list_path), (TOKEN, stamp.token_path)):
        try:
            files[name] = (home() / path).read_bytes()
        except OSError:
            raise lost from None
        if statements.sha256(files[name]) != stamp.checksums[path]:
            raise lost
    if not _is_listed(files):
        if link.rendered_id and rendered is None:  # It was purged, and what is left is not what was stamped.
            return None
        raise Unavailable(_("The copy differs from the one that the link was made for."))
    files[CERTIFICATE] = _certificate_in(files[TOKEN], stamp.fingerprint)
    rendered_sha256 = rendered.sha256 if rendered else ""
    return Proof(files, stamp.time, page.time, link.sha256, rendered_sha256, stamp.authority, stamp.fingerprint)


def check_proof(
    files: Mapping[str, bytes], *, url: str, captured_at: datetime, payload_sha256: str, rendered_sha256: str
) -> Proof:
    """Check that a package's proof is sound and speaks of this capture, or raise `Refusal`. It needs no database."""
    from perma.timestamps.tokens import BadToken, verified_token  # It is slow to import.

    if missing := [name for name in PROOF_FILES if name not in files]:
        raise Refusal(_("The time stamp lacks its file %(name)s.") % {"name": missing[0]})
    facts = re.escape(statements.facts(url, captured_at, payload_sha256, rendered_sha256).encode())
    if not re.fullmatch(rb"Hramba link, version 1\ncode: \S+\n%bsalt: \S+\n" % facts, files[STATEMENT]):
        raise Refusal(_("The time stamp speaks of another address, time or content than the package holds."))
    if not _is_listed(files):
        raise Refusal(_("The package's statement is not among those that were stamped."))
    try:
        token = verified_token(files[TOKEN], files[DIGESTS])
    except BadToken as fault:
        raise Refusal(_("The time stamp is not valid.")) from fault
    if _certificate_in(files[TOKEN], token.fingerprint) != files[CERTIFICATE]:
        raise Refusal(_("The time stamp was not signed under the certificate that comes with it."))
    proof_files = {name: files[name] for name in PROOF_FILES}
    return Proof(
        proof_files, token.time, captured_at, payload_sha256, rendered_sha256, token.authority, token.fingerprint
    )


def _is_listed(files: Mapping[str, bytes]) -> bool:
    return statements.sha256(files[STATEMENT]).encode() in files[DIGESTS].split(b"\n")


def _certificate_in(response: bytes, fingerprint: str) -> bytes:
    """Return one of a verified token's certificates, as PEM."""
    carried = tsp.TimeStampResp.load(response)["time_stamp_token"]["content"]["certificates"]
    found = next(der for choice in carried if statements.sha256(der := choice.chosen.dump()) == fingerprint)
    return bytes(pem.armor("CERTIFICATE", found))
