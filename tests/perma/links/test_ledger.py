import json
import shutil
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from ingest.access import PUBLIC, Policy, viewer_for
from ingest.archive import ledger, ledger_chain, ledger_files
from ingest.archive.models import Capture, LedgerPosition
from ingest.exceptions import Unavailable
from ingest.preservation.recovery import recover
from perma.links import actions
from perma.links.capture_links import cite_capture
from perma.links.link_entries import FIELDS
from perma.links.lookup import find_link, frozen_captures
from perma.links.reconcile import reconcile
from perma.models import Link
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot
from tests.links import ARTICLE


def ledger_file(home):
    return next((home / "archive" / "ledger").iterdir())


def shown(link, viewer=PUBLIC):
    found = frozen_captures(link.code, Policy.load(viewer))
    return found and {capture.id for capture in found[1]}


def lose_the_database():
    call_command("flush", interactive=False)


@pytest.mark.django_db(transaction=True)
def test_every_link_comes_back_as_it_was_after_the_database_is_lost(snap, site, archive, reader):
    archive.add("https://example.si/a.png", b"png", type="image/png")
    capture = archive.add("https://example.si/", "<p>Staro</p><img src=a.png>")
    crawled, public = cite_capture(capture), snap(title="Moj naslov")
    private = actions.change_link(snap(site.add("/zasebno", ARTICLE)), by=reader, private=True)
    withdrawn = actions.withdraw(snap(site.add("/sporno", ARTICLE)), "Sklep sodišča", legal=True)
    deleted = actions.delete_link(snap(site.add("/pomota", ARTICLE)), by=reader)
    links = [crawled, public, private, withdrawn, deleted]
    before = list(Link.objects.order_by("code").values(*FIELDS)), [shown(link) for link in links]

    lose_the_database()
    assert reconcile() == 5
    recover()

    assert (list(Link.objects.order_by("code").values(*FIELDS)), [shown(link) for link in links]) == before
    assert cite_capture(Capture.objects.get(id=capture.id)).code == crawled.code
    assert {capture.url for capture in Policy.load().captures().filter(site="127.0.0.1")} == {public.url}
    author = User.objects.get(username="reader")
    assert not author.has_usable_password()
    assert shown(private, viewer_for(author))


def test_an_older_database_learns_of_newer_links_and_withdrawals_by_itself(snap):
    old = snap()
    position, row = LedgerPosition.objects.get(), Link.objects.get()
    new = snap()
    actions.withdraw(old, "Na željo avtorja", legal=False)
    Link.objects.filter(code=new.code).delete()
    position.save()
    row.save()
    assert (find_link(old.code).state, find_link(new.code).capture_id) == ("withdrawn", new.capture_id)


@pytest.mark.django_db(transaction=True)
def test_an_older_ledger_is_filled_in_from_the_database(snap, home):
    first = snap()
    older = ledger_file(home).read_bytes()
    second = snap()
    ledger_file(home).write_bytes(older)
    reconcile()
    lose_the_database()
    reconcile()
    assert shown(first) and shown(second)


@pytest.mark.django_db(transaction=True)
def test_a_torn_or_damaged_line_costs_no_other_link(snap, home):
    first = snap()
    with ledger_file(home).open("ab") as stream:
        stream.write(b'0123456789abcdef {"version":1,"co')
    second = snap()
    assert ledger_chain.check().ok
    ledger_file(home).write_bytes(ledger_file(home).read_bytes().replace(b"pending", b"pendinG", 1))
    assert ledger_chain.check().detail.startswith(
        f"Damaged lines: {ledger_file(home).name}:2."
    )  # The first is the account.
    lose_the_database()
    reconcile()
    assert shown(first) and shown(second)


@pytest.mark.django_db(transaction=True)
def test_a_link_on_a_damaged_line_comes_back_once_the_file_is_mended(snap, home):
    link, sound = snap(), ledger_file(home).read_bytes()
    ledger_file(home).write_bytes(sound.replace(b"link", b"LINK"))
    lose_the_database()
    reconcile()
    assert not shown(link)
    ledger_file(home).write_bytes(sound)
    reconcile()
    assert shown(link)


def test_a_ledger_from_a_newer_release_is_refused(snap, home):
    snap()
    text = b'{"version":999}'
    with ledger_file(home).open("ab") as stream:
        stream.write(b"%b %b\n" % (ledger_files.checksum(text), text))
    with pytest.raises(Unavailable, match="newer"):
        ledger.catch_up()


def test_a_code_that_was_given_out_gets_its_snapshot_though_its_job_is_lost(snap, site, archive, reader):
    link = order_snapshot(SnapshotOrder(site.add("/", ARTICLE), reader))
    link.job.delete()
    Link.objects.update(created_at=timezone.now() - timedelta(minutes=5))
    reconcile()
    archive.catch_up()
    assert shown(link)


def test_links_survive_a_move_of_the_home(snap, settings, home, tmp_path, client):
    link = snap()
    settings.HRAMBA_HOME = shutil.copytree(home, tmp_path / "moved")
    shutil.rmtree(home / "archive")
    assert "lutkovnem" in client.get(f"/frozen/{link.code}/page").text


def test_a_kill_at_any_step_of_a_snapshot_loses_no_link(installation, site):
    installation.env["HRAMBA_CHROMIUM"] = "off"
    url = site.add("/slika.png", b"png", type="image/png")
    found = json.loads(installation.python(f"from tests.perma.links.kills import sweep; sweep({url!r})"))
    assert found["kills"] > 30 and found["codes"] > 20 and found["faults"] == []
