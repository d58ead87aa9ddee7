import re

from ingest.archive.models import ArchiveFile, Capture
from ingest.archive.storage import path_of
from ingest.jobs.models import Job
from ingest.preservation.models import Verification

URL = "https://x.si/"


def test_a_librarian_checks_the_files_and_sees_the_damage(archive, client, librarian):
    capture = archive.add(URL, "a")
    client.force_login(librarian)
    assert "No file has been checked yet" in client.get("/preservation").text
    path_of(ArchiveFile.objects.get()).unlink()
    client.post("/preservation/verify", {"everything": ""})
    assert Job.objects.get(kind="verify").arguments == {"everything": True}
    archive.catch_up()
    assert "Damaged files" in client.get("/preservation").text
    assert "The file cannot be read" in client.get(f"/preservation/checks/{Verification.objects.get().id}").text
    assert 'tag error">damaged' in client.get(f"/captures/{capture.id}").text


def test_an_administrator_purges_only_what_was_listed(archive, client, administrator):
    archive.add(URL, "a")
    client.force_login(administrator)
    asked = {"targets": "X.si\r\n\r\n", "reason": "Odredba <1>"}

    def confirmed(listing):
        return client.post(
            "/preservation/purges", asked | {"seal": re.search('name="seal" value="(.+?)"', listing.text)[1]}
        )

    listing = client.post("/preservation/purges", asked)
    archive.add(URL, "b", time="2021")
    listing = confirmed(listing)
    assert Capture.objects.count() == 2
    confirmed(listing)
    archive.catch_up()
    assert not Capture.objects.exists() and not ArchiveFile.objects.exists()
    text = client.get("/preservation/purges").text
    assert "Odredba &lt;1&gt;" in text and "SHA-256 before" in text
    assert "holds no capture" in client.post("/preservation/purges", asked).text


def test_each_page_takes_its_role(archive, client, reader, librarian):
    convert = f"/captures/{archive.add(URL, 'a').id}/convert"
    client.force_login(reader)
    for path in ("/preservation", "/preservation/verify", "/preservation/checks/1", convert):
        assert client.post(path).status_code == 403
    client.force_login(librarian)
    assert client.get("/preservation/purges").status_code == 403
    assert client.post(convert)["Location"] == f"/jobs/{Job.objects.get(kind='convert').id}"


def test_the_purge_form_keeps_what_was_typed(archive, client, administrator):
    archive.add(URL, "a")
    client.force_login(administrator)
    refused = client.post("/preservation/purges", {"targets": "y.si", "reason": "Odredba"})
    assert refused.status_code == 400 and 'value="Odredba"' in refused.text
    again = client.post("/preservation/purges", {"targets": URL, "reason": "Odredba", "change": ""}).text
    assert 'value="Odredba"' in again and "See what would go" in again
