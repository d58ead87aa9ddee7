from ingest.archive.models import ArchiveFile, Capture
from ingest.collect.proxy.spool import Spool
from ingest.jobs.runner import run_now
from ingest.pipeline.intake import IngestOptions
from tests.browsers import Tab

SITE = "https://a.example"


def seen(path, type):
    request = {"url": SITE + path, "time": 1_600_000_000, "sent": [], "address": "", "certificates": []}
    return request | {"status": 200, "reason": "OK", "received": [("Content-Type", type)]}


def test_a_librarian_opens_one_recorded_page_with_its_picture(archive, client, librarian, administrator, tmp_path):
    options = IngestOptions(owner=librarian.pk, workers=1)
    crashed = Spool(tmp_path / "spool", options)
    crashed.add(seen("/", "text/html"), b'<title>Novice</title><img src="/a.png">')
    crashed.add(seen("/a.png", "image/png"), b"\x89PNG")
    crashed.add(seen("/racun", "text/html"), b"<title>Moj profil</title>")
    assert Spool(tmp_path / "spool", options).ingest() == 3
    snapshot = archive.add(f"{SITE}/posnetek", "<title>Posnetek</title>", owner=librarian)
    chosen = {"capture": [Capture.objects.get(url=f"{SITE}/").id, snapshot.id]}

    client.force_login(administrator)
    assert "Moj profil" not in client.post("/templates/proxy", chosen, follow=True).text
    assert not Capture.objects.filter(owner=None).exists()
    client.force_login(librarian)
    asking = Tab(client, "/templates/proxy", "capture").send(**chosen)
    assert "Make 2 captures public" in asking.text and "a.example/a.png" in asking.text
    assert not Capture.objects.filter(owner=None).exists()
    waiting = asking.post().text
    assert ("Moj profil" in waiting, "Novice" in waiting) == (True, False)
    assert {capture.url for capture in Capture.objects.filter(owner=None)} == {f"{SITE}/", f"{SITE}/a.png"}

    for model in (Capture, ArchiveFile):
        model.objects.all().delete()
    run_now("recover")
    assert {capture.url for capture in Capture.objects.filter(owner=None)} == {f"{SITE}/", f"{SITE}/a.png"}
