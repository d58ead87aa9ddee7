from ingest.collect.proxy.spool import Spool
from ingest.exceptions import Refusal
from ingest.pipeline.intake import IngestOptions

SEEN = {"url": "https://a.example/", "time": 1.6e9, "status": 200, "reason": "OK", "sent": [], "received": []}
SEEN |= {"address": "192.0.2.7", "certificates": []}


def test_what_the_archive_could_not_take_stays_for_the_next_try(archive, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise Refusal("The copy differs from the original.")

    spool = Spool(tmp_path / "spool", IngestOptions())
    spool.add(SEEN, b"<title>Med</title>")
    with monkeypatch.context() as broken:
        broken.setattr("ingest.pipeline.intake.deposit", refuse)
        assert spool.ingest() == 0
    assert spool.ingest() == 1
    assert list((tmp_path / "spool").iterdir()) == []


def test_an_empty_file_of_a_killed_run_is_cleared_away(archive, tmp_path):
    spool = Spool(tmp_path / "spool", IngestOptions())
    (tmp_path / "spool" / "killed.warc.gz").touch()
    assert spool.ingest() == 0
    assert list((tmp_path / "spool").iterdir()) == []
