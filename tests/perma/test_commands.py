import json

import pytest
from django.core.management import call_command

from perma.models import Link
from tests.links import ARTICLE


def test_the_snapshot_command_gives_a_line_for_each_address_and_fails_for_one_bad(snap, site, capsys):
    url, loop = site.add("/", ARTICLE), site.add("/krog", status=302, headers={"Location": "/krog"})
    with pytest.raises(SystemExit, match="1"):
        call_command("snapshot", url, "http://[", loop, "--json")
    printed = capsys.readouterr()
    good, bad, failed = map(json.loads, printed.out.splitlines())
    link = Link.objects.get(state="done")
    assert good == {
        "url": url, "code": link.code, "link": link.address, "status": "done", "error": None, "method": "fetch",
        "warnings": [], "private": False, "http_status": 200, "nearest": None, "dead": False,
    }  # fmt: skip
    assert (bad["status"], bad["code"], failed["status"], failed["link"]) == ("failed", None, "failed", None)
    assert "redirects" in failed["error"] and "HRAMBA_BASE_URL" in printed.err


def test_a_link_is_withdrawn_and_reinstated_by_command(snap, client):
    link = snap()
    call_command("withdraw", link.code.lower(), "--reason", "Sklep sodišča", "--legal")
    assert client.get(f"/p/{link.code}").status_code == 451
    call_command("withdraw", link.code, "--undo")
    call_command("reconcile")
    assert client.get(f"/p/{link.code}").status_code == 200
