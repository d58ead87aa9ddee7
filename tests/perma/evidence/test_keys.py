import json
import shutil
import stat

from django.core.management import call_command

from ingest.archive import ledger
from ingest.archive.models import LedgerState
from perma.evidence import keys
from perma.evidence.keys import KEYS_FOLDER, published_keys, rotate_key
from portal.operations.backups import back_up
from tests.packages import crawled_link, package_of

RACE = """
import os, time
from django.db import connection
from perma.evidence import keys
generate = keys.ec.generate_private_key
keys.ec.generate_private_key = lambda curve: time.sleep(0.3) or generate(curve)
connection.close()
children = [os.fork() or (keys.published_keys(), os._exit(0)) for _ in range(3)]
print([os.waitpid(child, 0)[1] for child in children], len(keys.known_keys()))
"""


def modes(home):
    return [stat.S_IMODE(path.stat().st_mode) for path in (home / KEYS_FOLDER).iterdir()]


def test_the_key_is_made_once_and_a_restore_loses_no_key(installation, new_installation, tmp_path):
    assert installation.python(RACE) == "[0, 0, 0] 1" and modes(installation.home) == [0o600]
    installation.run("backup", backup := tmp_path / "backup")
    new, old = installation.json("signingkey", "--rotate")["keys"]
    assert (new["retired"], old["retired"]) == (None, new["created"]) and modes(backup) == [0o600]
    (installation.home / KEYS_FOLDER / f"{old['fingerprint']}.pem").write_text("damaged")
    installation.run("restore", backup, "--replace")
    assert installation.json("signingkey")["keys"] == [new, old] and modes(installation.home) == [0o600, 0o600]
    assert all(map(keys.load_key_file, (installation.home / KEYS_FOLDER).iterdir()))


def test_the_public_keys_outlive_the_database_and_no_private_half_is_published(db, client, home, capsys):
    rotate_key()
    rotate_key()
    before = published_keys()
    LedgerState.objects.all().delete()
    ledger.read_again()
    call_command("signingkey", "--json")
    published, page = client.get("/evidence/keys.json"), client.get("/evidence").text
    assert published.json()["keys"] == json.loads(capsys.readouterr().out)["keys"] == [key.as_json() for key in before]
    assert len(before) == 2 and all(key.fingerprint in page for key in before)
    assert "PRIVATE" not in published.text + page + "".join(path.read_text() for path in home.rglob("*.ledger"))


def test_a_lost_key_is_reported_and_not_replaced_until_somebody_says_so(archive, client, home):
    link, key = crawled_link(archive), published_keys()[0]
    assert keys.check().ok
    shutil.rmtree(home / KEYS_FOLDER)
    assert client.get(f"/p/{link.code}/download.wacz").status_code == 503 and published_keys() == [key]
    assert client.get(f"/p/{link.code}/download.warc.gz").status_code == 200
    assert not keys.check().ok and "signingkey --rotate" in keys.check().detail
    rotate_key()
    assert package_of(client, link) and keys.check().ok


def test_a_backup_keeps_its_key_when_the_homes_is_damaged_or_lost(transactional_db, settings, home, tmp_path):
    (home / "secret-key").write_text(settings.SECRET_KEY)
    errors = lambda: [error["file"] for error in back_up(tmp_path / "backup", lambda *_: None).errors]  # noqa: E731
    assert errors() == []
    [path] = (home / KEYS_FOLDER).iterdir()
    path.write_text("damaged")
    assert errors() == [str(path)]
    path.unlink()
    assert errors() == [str(path)] and keys.load_key_file(tmp_path / "backup" / KEYS_FOLDER / path.name)
