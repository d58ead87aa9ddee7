import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.formats.test_earlier_homes import unpack

READ = """
import json
from django.test import Client
from perma.models import SourceList
from portal.accounts.api_keys import make_key
key = make_key(SourceList.objects.get(id=77).author)
client = Client(headers={"Authorization": f"ApiKey {key}", "Host": "localhost"})
table = b"".join(client.get("/snapshot/batches/77/export.csv").streaming_content).decode("utf-8-sig")
jobs = client.get("/v1/archives/batches/77").json()["capture_jobs"]
print(json.dumps([table.splitlines(), [job["status"] for job in jobs], client.get("/snapshot/batches/77").text]))
"""


def test_a_batch_of_release_1_is_a_list_at_its_old_addresses(new_installation):
    installation = new_installation("empty")
    unpack(Path(__file__).parents[2] / "formats" / "1.tar.xz", installation)
    with closing(sqlite3.connect(installation.home / "hramba.sqlite3", isolation_level=None)) as database:
        done = "SELECT code, url, author_id FROM perma_link WHERE state = 'done' AND author_id IS NOT NULL"
        code, url, author = database.execute(done).fetchone()
        lines = json.dumps([{"url": f"{url}#clen-20", "code": code}, {"url": "ftp://a.si/", "error": "Ni http."}])
        row = "INSERT INTO perma_batch (id, name, lines, created_at, author_id) VALUES (77, 'Teza', ?, '2026-01-02', ?)"
        database.execute(row, [lines, author])
    installation.run("migrate")
    (header, good, refused), jobs, page = json.loads(installation.python(READ))
    assert header.startswith("url,link,title,status,message") and f"/p/{code}?at=clen-20," in good and ",done," in good
    assert refused.startswith("ftp://a.si/,,,failed,Ni http.") and jobs == ["completed", "invalid"] and "Teza" in page
