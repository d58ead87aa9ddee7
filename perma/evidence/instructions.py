"""The shell commands with which anybody checks a package, with only openssl, unzip and coreutils.

They are printed, so they rest only on what the next download of the link keeps, and not on the package's own checksum,
which changes when a stamp arrives. They unpack nothing under a name that the package chooses.
"""

from django.utils.translation import gettext as _

from perma.evidence.signatures import DIGEST, MANIFEST
from perma.evidence.statements import STATEMENT, CaptureStatement, iso_time
from perma.evidence.wacz import WARC_PATH
from perma.timestamps.proofs import Proof

RECORD_END = len(b"\r\n\r\n")

# No line may pass 118 characters, or it would wrap on the certificate and could not be pasted.
SCRIPT = r"""
sh <<'END'
set -e; trap 'echo {failed}' EXIT; WACZ={code}.wacz
get() {{ unzip -p $WACZ "$1"; }}; sha() {{ openssl dgst -sha256 -r | cut -c1-64; }}
field() {{ get $1 | tr -d '\n' | cut -d'"' -f$2; }}
# 1. {key_step}
KEY=$(field {digest} 34); echo "$KEY" | openssl base64 -d -A > key.der
test $(sha < key.der) = {fingerprint}
# 2. {signature_step}
SIG=$(field {digest} 30); HASH=sha256:$(get {manifest} | sha)
RS=$(echo "$SIG" | openssl base64 -d -A | od -An -v -tx1 | tr -d ' \n' | fold -w96)
printf 'asn1=SEQUENCE:s\n[s]\nr=INT:0x%s\ns=INT:0x%s\n' $RS > sig.cnf
openssl asn1parse -genconf sig.cnf -noout -out sig.der
printf $HASH | openssl dgst -sha256 -keyform DER -verify key.der -signature sig.der
# 3. {files_step}
get {manifest} | tail -n +2 | cut -s -d'"' -f8,12 |
  while IFS='"' read NAME SUM; do test $SUM = sha256:$(get $NAME | sha) || exit 1; done
test $(unzip -Z1 $WACZ | wc -l) = $(get {manifest} | wc -l)
FORM='{{"path":"{manifest}","hash":"%s","signedData":{{"hash":"%s","created":"%s",'
FORM=$FORM'"software":"Hramba","version":"1","signature":"%s","publicKey":"%s"}}}}'
test $(get {digest} | sha) = $(printf $FORM $HASH $HASH $(field {manifest} 4) "$SIG" "$KEY" | sha)
# 4. {capture_step}
test $(field {statement} 4) = {code}; test $(field {statement} 8) = {captured}
record() {{ get {warc} | tail -c +$(($(field {statement} $1) + 1)) | funzip > record.warc; }}
{contents}{stamp}get {statement}; trap - EXIT; echo {passed}
END
"""


def verdicts() -> tuple[str, str]:
    """Return the last word that the commands print if the package passes, and if it fails."""
    return _("INTACT"), _("FAILED")


def check_commands(statement: CaptureStatement, fingerprint: str, proof: Proof | None) -> str:
    passed, failed = verdicts()
    stamp_step = _("The authority stamped this capture's address, time and content.")
    stamp_lines = [f"# 5. {stamp_step}", *proof.shell_lines()] if proof else []
    contents = _content_lines("payload", 16, int(statement.payload_size), statement.payload_sha256)
    if statement.rendered_sha256:
        contents += _content_lines("rendered.html", 20, int(statement.rendered_size), statement.rendered_sha256)
    return SCRIPT.strip().format(
        key_step=_("The key is the one named above."),
        signature_step=_("That key signed the list of files."),
        files_step=_("No file was changed, added or left out."),
        capture_step=_("The code, the time and the content are those named above."),
        stamp="".join(f"{line}\n" for line in stamp_lines),
        passed=passed,
        failed=failed,
        digest=DIGEST,
        manifest=MANIFEST,
        statement=STATEMENT,
        warc=WARC_PATH,
        fingerprint=fingerprint,
        code=statement.code,
        captured=iso_time(statement.captured),
        contents=contents,
    )


def _content_lines(name: str, offset_field: int, size: int, sha256: str) -> str:
    """Return the lines that save a record's content under `name`, and check it."""
    saving = f"record {offset_field}; tail -c {size + RECORD_END} record.warc | head -c {size} > {name}"
    return f"{saving}\ntest $(sha < {name}) = {sha256}\n"
