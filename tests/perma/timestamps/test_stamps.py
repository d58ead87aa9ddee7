import shutil
import subprocess
import threading
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ingest.archive import ledger, ledger_chain, ledger_files
from ingest.archive.models import Capture
from ingest.exceptions import Refusal, Unavailable
from ingest.preservation.recovery import recover
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.links.reconcile import reconcile
from perma.timestamps import authority as authority_client
from perma.timestamps import stamping
from perma.timestamps.health import check_stamping, check_timestamps
from perma.timestamps.models import FOLDER, AuthorityOutage, LinkStamp, Stamp
from perma.timestamps.proofs import CERTIFICATE, DIGESTS, PROOF_FILES, STATEMENT, TOKEN, check_proof, proof_of
from perma.timestamps.stamping import stamp_due
from perma.timestamps.tokens import request_for
from tests.links import ARTICLE
from tests.timestamp_authority import Authority, authority  # noqa: F401

# ruff: noqa: F811

SHELL = 'get() { cat "package/$1"; }; sha() { openssl dgst -sha256 -r | cut -c1-64; }'


def cite(archive, path=""):
    return cite_capture(archive.add(f"https://example.si/{path}", f"<p>Staro {path}", time="2019"))


def facts_of(link):
    page = Capture.objects.get(id=link.capture_id)
    return {"url": page.url, "captured_at": page.time, "payload_sha256": page.sha256, "rendered_sha256": ""}


def in_the_shell(proof, files, folder):
    (folder / "package/timestamp").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / "package" / name).write_bytes(content)
    script = "\n".join([SHELL, *proof.shell_lines()])
    return subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True)


def test_a_new_link_is_stamped_and_openssl_alone_checks_it(snap, site, authority, tmp_path):
    link = snap(site.add("/%C4%8Dlen?a=*", ARTICLE), title="Zasebni naslov")
    proof = proof_of(link)
    assert (proof.authority, proof.is_late, tuple(proof.files)) == ("Test Time Authority", False, PROOF_FILES)
    assert proof.files[CERTIFICATE] == (authority.folder / "signer.pem").read_bytes()
    assert check_proof(proof.files, **facts_of(link)) == proof
    assert sum(map(len, proof.files.values())) < 3000
    checked = in_the_shell(proof, proof.files, tmp_path)
    assert checked.returncode == 0 and "Verification: OK" in checked.stdout and link.url in checked.stdout
    assert "Time stamp: " in checked.stdout and max(map(len, proof.shell_lines())) <= 100
    assert check_timestamps().ok and ledger_chain.check().ok
    [(_path, headers, query)] = authority.requests
    assert headers["Content-Type"] == "application/timestamp-query" and len(query) < 80


def test_a_changed_proof_fails_in_hramba_and_in_the_shell(archive, authority, tmp_path):
    link = cite(archive)
    stamp_due()
    other = cite(archive, "b")
    stamp_due()
    proof, others = proof_of(link), proof_of(other).files
    stranger = Authority(tmp_path / "stranger")
    stranger.stop()
    changes = [{name: others[name]} for name in (STATEMENT, DIGESTS, TOKEN)] + [
        others,
        {STATEMENT: proof.files[STATEMENT].replace(b"2019", b"2018")},
        {DIGESTS: proof.files[DIGESTS] + others[DIGESTS]},
        {TOKEN: proof.files[TOKEN][:-1] + bytes([proof.files[TOKEN][-1] ^ 1])},
        {CERTIFICATE: (stranger.folder / "signer.pem").read_bytes()},
    ]
    for change in changes:
        with pytest.raises(Refusal):
            check_proof(proof.files | change, **facts_of(link))
        assert in_the_shell(proof, proof.files | change, tmp_path).returncode
    for name, value in facts_of(other).items() | {("captured_at", timezone.now())}:
        if value != facts_of(link)[name]:
            with pytest.raises(Refusal, match="another address, time or content"):
                check_proof(proof.files, **facts_of(link) | {name: value})
    with pytest.raises(Refusal, match=r"stamp\.tsr"):
        check_proof({name: proof.files[name] for name in PROOF_FILES if name != TOKEN}, **facts_of(link))


def test_older_links_gain_a_stamp_that_says_it_is_later_and_tells_nothing_of_others(
    archive, snap, reader, authority, settings, home, monkeypatch
):
    settings.HRAMBA_TIMESTAMP_URL = ""
    old, private, deleted = cite(archive), snap(private=True, title="Tajno"), snap()
    actions.delete_link(deleted, by=reader)
    assert (stamp_due(), proof_of(old), check_timestamps().optional) == ({"stamps": 0, "links": 0}, None, True)
    settings.HRAMBA_TIMESTAMP_URL = authority.url
    assert stamp_due() == {"stamps": 1, "links": 2}
    proof = proof_of(old)
    assert proof.is_late and "does not attest when the capture was made" in proof.sentence
    assert proof.files[DIGESTS].count(b"\n") == 3 and not LinkStamp.objects.filter(stamp=None)
    assert not [word for word in (private.code, private.sha256, "127.0.0.1") if word in str(proof.files)]
    assert not [word for word in ("reader", "Tajno") if word in str(proof_of(private).files)]
    # So a purge, or a deletion, has nothing to remove.
    kept = b"".join(path.read_bytes() for path in (home / FOLDER).rglob("*.*"))
    assert not [word for word in (b"example.si", b"clanek", old.sha256.encode(), old.code.encode()) if word in kept]


def test_many_links_are_worked_off_in_small_stamps(archive, authority, monkeypatch):
    monkeypatch.setattr(stamping, "LINKS_IN_A_STAMP", 2)
    links = [cite(archive, str(number)) for number in range(5)]
    assert stamp_due(most=1) == {"stamps": 1, "links": 2} and proof_of(links[-1])
    assert stamp_due() == {"stamps": 2, "links": 3}
    assert all(check_proof(proof_of(link).files, **facts_of(link)) for link in links)
    with CaptureQueriesContext(connection) as queries:
        proof_of(links[0])
    assert len(queries) == 2


def test_the_head_is_stamped_once_a_day_and_a_link_keeps_its_first_stamp(archive, authority, monkeypatch):
    link = cite(archive)
    assert (stamp_due()["stamps"], stamp_due()["stamps"]) == (1, 0)
    proof = proof_of(link)
    actions.withdraw(link, "Sklep", legal=False)
    head = ledger_files.head()
    Stamp.objects.update(time=proof.time - timedelta(hours=25))
    assert stamp_due() == {"stamps": 1, "links": 0}
    assert Stamp.objects.latest("time").head == head and proof_of(link).files == proof.files


@pytest.mark.django_db(transaction=True)
def test_stamps_survive_a_lost_database(archive, authority, settings):
    link = cite(archive)
    stamp_due()
    proof, unstamped = proof_of(link), cite(archive, "b")
    call_command("flush", interactive=False)
    reconcile()
    assert stamp_due()["links"] == 0  # Its page is not back yet.
    recover()
    assert stamp_due()["links"] == 1 and proof_of(unstamped) and proof_of(link) == proof
    ledger.read_again()
    assert proof_of(link) == proof and stamp_due()["stamps"] == 0


def test_an_authority_that_fails_delays_the_stamp_and_never_the_link(snap, authority, monkeypatch, home):
    good, released = authority.answer, threading.Event()

    def drip(query):
        while not released.wait(0.02):
            yield b"0"

    answers = [
        (lambda query: (503, b""), "HTTP 503"),
        (lambda query: (307, b""), "HTTP 307"),
        (lambda query: (200, b""), "not a valid time stamp"),
        (lambda query: (200, b"<html>Prijava</html>"), "not a valid time stamp"),
        (lambda query: (200, bytes(200_000)), "over 100000 bytes"),
        (lambda query: good(b"rubbish"), "refuses the request (Bad request format"),
        (lambda query: good(request_for(b"other", 1)), "stamps other data"),
        (lambda query: good(query[:-4] + bytes([query[-4] ^ 1]) + query[-3:]), "another request"),
        (lambda query: (200, (reply := authority.reply(query))[:-1] + bytes([reply[-1] ^ 1])), "wrong signature"),
        (lambda query: (200, drip(query)), "in time"),
        (lambda query: (released.wait(), (200, b""))[1], "in time"),
    ]
    authority.answer = answers[0][0]
    link = snap()
    for authority.answer, message in answers:
        monkeypatch.setattr(authority_client, "SECONDS_TO_ANSWER", 0.2 if message == "in time" else 60)
        assert stamp_due()["stamps"] == 0
        check = check_stamping()
        assert (check.ok, check.optional) == (False, True) and message in check.detail
    released.set()
    assert link.state == "done" and not proof_of(link) and not (home / FOLDER).exists()
    assert {path for path, _headers, _query in authority.requests} == {"/tsa"}
    AuthorityOutage.objects.update(since=timezone.now() - timedelta(days=2))
    assert not check_stamping().optional
    authority.answer = good
    monkeypatch.undo()
    assert stamp_due()["links"] == 1 and proof_of(link) and check_stamping().ok


def test_a_stopped_authority_a_wrong_address_and_a_wrong_clock_are_named(archive, authority, settings, monkeypatch):
    cite(archive)
    with monkeypatch.context() as patch:
        tomorrow = timezone.now() + timedelta(days=1)
        patch.setattr(timezone, "now", lambda: tomorrow)
        stamp_due()
    assert "clock" in check_stamping().detail
    authority.stop()
    secret = authority.url.replace("//", "//ana:geslo@")
    for settings.HRAMBA_TIMESTAMP_URL, message in (
        (secret, "cannot be reached"),
        (secret.replace("http", "ftp"), "not a usable address"),
        ("http://ana:geslo@127.0.0.1:port/", "not a usable address"),
    ):
        stamp_due()
        assert message in check_stamping().detail and "geslo" not in check_stamping().detail


def test_the_operators_authority_needs_no_allowance_but_obeys_the_switch(archive, authority, settings, tmp_path):
    link = cite(archive)
    settings.HRAMBA_FETCH, settings.HRAMBA_FETCH_ALLOW = "off", []
    assert stamp_due()["stamps"] == 0 and not authority.requests and "HRAMBA_FETCH" in check_stamping().detail
    proxy = Authority(tmp_path / "proxy", "Behind the proxy")
    settings.HRAMBA_FETCH, settings.HRAMBA_FETCH_PROXY = "on", proxy.url.removesuffix("/tsa")
    settings.HRAMBA_TIMESTAMP_URL = authority.url.replace("//", "//ana:geslo@")
    stamp_due()
    assert proof_of(link).authority == "Test Time Authority"
    assert authority.requests[0][1]["Authorization"] == "Basic YW5hOmdlc2xv"
    settings.HRAMBA_FETCH_ALLOW = [ip_network("127.0.0.0/8")]
    link = cite(archive, "b")
    stamp_due()
    proxy.stop()
    assert proof_of(link).authority == "Behind the proxy"


def test_a_lost_stamp_is_reported_and_replaced_only_when_the_operator_says_so(archive, authority, home, capsys):
    link = cite(archive)
    stamp_due()
    first = proof_of(link)
    shutil.rmtree(home / FOLDER)
    call_command("reconcile")
    assert stamp_due()["stamps"] == 0 and "Missing or damaged files: 2" in check_timestamps().detail
    with pytest.raises(Unavailable):
        proof_of(link)
    with pytest.raises(SystemExit):
        call_command("verify")
    assert ".tsr" in capsys.readouterr().out
    call_command("reconcile", "--accept-losses")
    call_command("timestamp")
    assert "Links stamped: 1. Waiting: 0." in capsys.readouterr().out
    assert proof_of(link).files[TOKEN] != first.files[TOKEN] and check_timestamps().ok


def test_the_operations_page_says_when_stamps_are_delayed(archive, authority, client, librarian):
    client.force_login(librarian)
    cite(archive)
    good, authority.answer = authority.answer, lambda query: (503, b"")
    with pytest.raises(SystemExit):
        call_command("timestamp")
    assert "Time stamps have been delayed" in client.get("/operations").text
    authority.answer = good
    stamp_due()
    page = client.get("/operations").text
    assert "delayed" not in page and "Test Time Authority" in page
