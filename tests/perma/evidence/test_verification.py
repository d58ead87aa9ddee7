import hashlib
import io
import json
import random
import zipfile

import pytest
from django.core.management import CommandError, call_command

from perma.evidence import zip_members
from perma.evidence.keys import published_keys, rotate_key
from perma.evidence.verification import check_package
from perma.timestamps.proofs import PROOF_FILES, proof_of
from tests.links import assert_valid_wacz
from tests.packages import DIGEST, MANIFEST, PAGE, WARC, crawled_link, files_of, flipped, forged, package_of, zipped
from tests.timestamp_authority import authority  # noqa: F401


@pytest.fixture
def package(archive, client):
    return package_of(client, crawled_link(archive))


def faults_of(package):
    return " ".join(check_package(io.BytesIO(package)).faults)


@pytest.fixture
def command(tmp_path, capsys):
    """`command(package)` gives the exit status and the JSON of `hramba evidence`."""

    def run(package, *options):
        (path := tmp_path / "članek (1).wacz").write_bytes(package)
        status = 0
        try:
            call_command("evidence", path, "--json", *options)
        except SystemExit as ending:
            status = ending.code
        return status, json.loads(capsys.readouterr().out)

    return run


def test_a_package_passes_as_it_was_downloaded_or_zipped_again(package, command, settings):
    status, result = command(package)
    assert (status, result["intact"], result["timestamp"], result["faults"]) == (0, True, None, [])
    assert settings.HRAMBA_BASE_URL in result["signed_by"] and result["fingerprint"] == published_keys()[0].fingerprint
    assert result["capture"]["payload_sha256"] == hashlib.sha256(PAGE.encode()).hexdigest()
    assert (result["capture"]["method"], result["capture"]["server_address"]) == ("crawl", "192.0.2.7")
    assert not faults_of(zipped(files_of(package), ("archive/", b""), compression=zipfile.ZIP_DEFLATED))


def test_one_changed_byte_in_any_file_fails(authority, snap, client, command, tmp_path):  # noqa: F811
    link = snap()
    (path := tmp_path / "link.wacz").write_bytes(package := package_of(client, link))
    assert_valid_wacz(path)
    files, choice = files_of(package), random.Random(1)
    assert set(PROOF_FILES) < set(files)
    assert command(package)[1]["timestamp"] == f"{proof_of(link).time:%Y%m%d%H%M%S}"
    for name, content in files.items():
        places = range(len(content)) if name == DIGEST else [0, -1, *choice.sample(range(len(content)), 3)]
        for place in places:
            faults = faults_of(zipped(files | {name: flipped(content, place)}))
            assert faults and (name in faults or name in (MANIFEST, DIGEST)), (name, place)
        assert name in faults_of(flipped(package, package.rindex(content) + 5)) or name in (MANIFEST, DIGEST)
    status, result = command(zipped(files | {DIGEST: files[DIGEST] + b"\n"}))
    assert (status, result["intact"], result["timestamp"], result["capture"]) == (1, False, None, None)


def test_an_added_missing_or_doubled_file_fails(package):
    files = files_of(package)
    for name, content in files.items():
        assert f"{name} is missing" in faults_of(zipped({other: files[other] for other in files if other != name}))
        assert f"{name} is in the package twice" in faults_of(zipped(files, (name, content)))
    for name, content in (("archive/more.warc", b"WARC"), ("empty", b""), ("folder/", b"hidden")):
        assert f"{name} was added" in faults_of(zipped(files, (name, content)))
    assert "“x. It is intact.\\n” was added" in faults_of(zipped(files, ("x. It is intact.\n", b"")))
    assert "does not show" in faults_of(zipped({WARC: b"another"}) + package)
    assert "added at its end" in faults_of(package + b"\0")


def test_a_package_signed_again_fails_and_names_the_key(package, command):
    forgery, fingerprint = forged(files_of(package), WARC, b"another")
    status, result = command(forgery)
    assert (status, result["intact"], result["own_key"], result["capture"]) == (1, False, False, None)
    assert result["signed_by"] == f"not this archive, but the key {fingerprint}"
    assert command(forgery, "--key", "0" * 64)[0] == 1
    assert command(forgery, "--key", bytes.fromhex(fingerprint).hex(":").upper())[0] == 0


def test_our_key_on_a_forgers_signature_names_nobody(package):
    files = files_of(forged(files_of(package), WARC, b"another")[0])
    theirs = json.loads(files[DIGEST])["signedData"]["publicKey"]
    files[DIGEST] = files[DIGEST].replace(theirs.encode(), published_keys()[0].public_key.encode())
    check = check_package(io.BytesIO(zipped(files)))
    assert (check.faults, check.signed_by) == (["The signature is not valid."], None)


def test_an_unsigned_package_and_one_signed_for_a_domain_say_what_they_are(package):
    files = files_of(package)
    digest = json.loads(files[DIGEST])
    assert "not signed" in faults_of(zipped(files | {DIGEST: json.dumps(digest | {"signedData": None})}))
    digest["signedData"] |= {"publicKey": "", "domain": "signer.example"}
    assert "says that signer.example signed it" in faults_of(zipped(files | {DIGEST: json.dumps(digest)}))


def test_rotation_signs_anew_and_voids_no_package(archive, client, command):
    link = crawled_link(archive)
    old = package_of(client, link)
    rotate_key()
    (_, before), (_, after) = command(old), command(package_of(client, link))
    assert before["intact"] and after["intact"] and before["key_retired"] and not after["key_retired"]
    assert [key.fingerprint for key in published_keys()] == [after["fingerprint"], before["fingerprint"]]


def test_a_revoked_keys_packages_fail_and_the_link_is_signed_anew(archive, client, command):
    link = crawled_link(archive)
    old, stolen = package_of(client, link), published_keys()[0].fingerprint
    for _twice in range(2):
        call_command("signingkey", "--revoke", stolen.upper(), stdout=io.StringIO())
    status, result = command(old, "--key", stolen)
    assert status == 1 and "revoked" in result["faults"][0] and command(package_of(client, link))[0] == 0
    assert [bool(key.revoked_at) for key in published_keys()] == [False, True]
    assert ">revoked<" in client.get("/evidence").text
    with pytest.raises(CommandError, match="never had"):
        call_command("signingkey", "--revoke", "0" * 64)


def test_bombs_are_refused_before_they_are_unpacked(db, monkeypatch):
    monkeypatch.setattr(zip_members, "ALWAYS_UNPACKED", 1 << 20)
    monkeypatch.setattr(zip_members, "MAX_READ_BYTES", 1 << 10)
    assert "20 times its size" in faults_of(zipped({WARC: bytes(2 << 20)}, compression=zipfile.ZIP_DEFLATED))
    assert "method" in faults_of(zipped({WARC: bytes(100)}, compression=zipfile.ZIP_BZIP2))
    assert "far more files" in faults_of(zipped({f"{number:01000}": b"" for number in range(1100)}))
    assert "is larger than" in faults_of(zipped({MANIFEST: bytes(2 << 10)}))


def test_a_package_in_the_zip64_form_passes(package, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    large = zipped(files_of(package))
    assert b"PK\6\6" in large and not faults_of(large)


def test_no_damage_crashes_the_check_or_passes_with_other_content(package):
    files, choice = files_of(package), random.Random(2)
    directory = package.index(b"PK\1\2", package.rindex(files[DIGEST]))
    for place in [*range(60), *range(directory, len(package))]:
        damaged = package[:place] + bytes([choice.randrange(256)]) + package[place + 1 :]
        assert faults_of(damaged) or files_of(damaged) == files
    for other in (b"", b"PK", b"%PDF-1.7", package[:-1], package[100:], zipped({}), zipped({MANIFEST: "[" * 100_000})):
        assert faults_of(other)


def test_the_command_speaks_to_people_and_refuses_a_wrong_call(package, tmp_path, capsys):
    (path := tmp_path / "link.wacz").write_bytes(package)
    call_command("evidence", path)
    said = capsys.readouterr().out
    assert "The package is intact" in said and "by the crawler's record: 2 January 2020, 03:04:05 UTC" in said
    for arguments in ([tmp_path], [tmp_path / "none.wacz"], [path, "--key", "abc"]):
        with pytest.raises(CommandError) as refusal:
            call_command("evidence", *arguments)
        assert refusal.value.returncode == 2
