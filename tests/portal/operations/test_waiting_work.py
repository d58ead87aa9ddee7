from io import StringIO

from django.core.management import call_command

from ingest.jobs.locks import lock
from tests import warcs


def warns(*arguments):
    errors = StringIO()
    call_command(*arguments, stdout=StringIO(), stderr=errors)
    return "hramba catchup" in errors.getvalue()


def test_commands_say_when_subjects_and_classes_wait_for_nobody(archive, tmp_path):
    crawl = tmp_path / "crawl.warc"
    crawl.write_bytes(warcs.response("https://a.si/", "<title>Med</title><p>Čebele nabirajo med."))
    needing = [("search", "udc:3"), ("search", "subject:(med OR vino)"), ("records", "--output", tmp_path / "a.csv")]
    assert warns("ingest", crawl)
    assert all(warns(*command) for command in needing)
    assert not warns("search", "med")
    with lock("scheduler"):
        assert not warns("search", "udc:3")
    archive.catch_up()
    assert not any(warns(*command) for command in needing)
