import os
import shutil
import subprocess
import sys
from pathlib import Path

import polib

from portal.cli import PACKAGES
from tests import needs

ROOT = Path(__file__).resolve().parents[1]
CATALOGUE = "portal/locale/sl/LC_MESSAGES/django.po"


def test_every_message_is_in_slovene_with_all_four_plural_forms(tmp_path):
    needs.program("xgettext")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__", "*.txt"))
    collect = [sys.executable, "-m", "portal", "makemessages", "--locale", "sl", "--no-obsolete"]
    subprocess.run(collect, cwd=tmp_path, env=os.environ | {"DJANGO_SETTINGS_MODULE": "portal.settings"}, check=True)
    subprocess.run(["msgfmt", "--check-format", "--output-file", os.devnull, tmp_path / CATALOGUE], check=True)
    messages = polib.pofile(tmp_path / CATALOGUE)
    assert [message.msgid for message in messages if not message.translated()] == []
    assert {len(message.msgstr_plural) for message in messages} == {0, 4}
    assert len(messages) == len(polib.pofile(ROOT / CATALOGUE)), "run “make messages”"
