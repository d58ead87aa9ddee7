"""Fills an installation with one of everything that people store, and describes what it then holds."""

import json

from tests import warcs
from tests.ingest.describe.extraction.sample_templates import prices

PAGE = "https://trgovina.example/med"
DECIDE = f"""
from django.contrib.auth.models import User
from classify.udc.decisions import assign, case_of
from ingest.access import Policy, viewer_for
from ingest.archive.models import Resource
from ingest.describe.records.review import Action, RecordEdit, decide
from ingest.metadata.statements import Element, Source, Statement

user, page = User.objects.get(username="knjiznica"), Resource.objects.get(url={PAGE!r})
policy, creator = Policy.load(viewer_for(user)), Statement(Element.CREATOR, "Čebelarska zadruga", Source.LIBRARIAN)
decide(page.id, Action.APPROVE, RecordEdit(0, {{Element.CREATOR: [creator]}}), by=user.username, policy=policy)
assign(case_of(page, policy), "638.1(497.4)", by=user)
"""
ROWS = """
import hashlib, json
from django.apps import apps
from django.core import serializers

print(json.dumps({
    model._meta.label: sorted(
        hashlib.sha256(json.dumps(row, sort_keys=True, default=str).encode()).hexdigest()[:8]
        for row in serializers.serialize("python", model._base_manager.all())
    )
    for model in apps.get_models() if model._meta.app_label not in ("jobs", "search")
}))
"""


def live_in(installation, site):
    """Gives a permanent link's code, a private one's, and the librarian's API key."""
    folder, body = (
        installation.folder,
        "<title>Cvetlični med</title><h1>Cvetlični med</h1><p>Kozarec medu <b>9,90 €</b></p>",
    )
    records = [
        warcs.response(PAGE, body),
        warcs.revisit(PAGE, body, time="2021"),
        warcs.response("https://zaprto.example/", "<p>Prepovedan med.</p>"),
    ]
    installation.run("ingest", warcs.write(folder / "zajem.warc.gz", *records), "--collection", "Čebele")
    installation.add_user("knjiznica", "librarian")
    installation.run("rule", "block", "domain", "zaprto.example", "--reason", "Sodba")
    (folder / "cene.xml").write_text(prices())
    installation.run("template", "import", folder / "cene.xml")
    installation.python(DECIDE)
    return {
        "code": take_snapshot(installation, site.add("/lipa", "<title>Lipa</title><p>Cveti lipa.</p>")),
        "private": take_snapshot(
            installation, site.add("/skrito", "<p>Skrita lipa.</p>"), "--user", "knjiznica", "--private"
        ),
        "key": installation.run("token", "knjiznica").stdout.strip(),
    }


def take_snapshot(installation, url, *options):
    installation.env["HRAMBA_CHROMIUM"] = "off"
    return installation.json("snapshot", url, *options)["code"]


def rows_of(installation):
    return json.loads(installation.python(ROWS))


def assert_all_is_there(installation, *, code, private, key):
    """As its users would see it."""
    asked = [
        (f"/frozen/{code}/page", "", 200, "Cveti lipa."),
        (f"/p/{code}", "", 200, "Lipa"),
        (f"/frozen/{private}/page", key, 200, "Skrita lipa."),
        ("/api/v1/search?q=lipe", "", 200, '"total": 1'),
        ("/api/v1/search?q=medom+creator:zadruga+udc:638+collection:cebele", "", 200, PAGE),
        (f"/web/2021id_/{PAGE}", "", 200, "Kozarec medu"),
        ("/web/2020id_/https://zaprto.example/", "", 451, "Sodba"),
        ("/oai?verb=ListRecords&metadataPrefix=marc21&set=approved", "", 200, "638.1(497.4)"),
    ]
    answers = installation.python(
        "import json; from django.test import Client\n"
        f"for path, key, *_ in {asked!r}:\n"
        "    client = Client(HTTP_HOST='localhost', HTTP_AUTHORIZATION=key and f'ApiKey {key}')\n"
        "    answer = client.get(path, follow=True)\n"
        "    print(json.dumps([answer.status_code, answer.getvalue().decode()]))"
    )
    for (path, _key, status, words), line in zip(asked, answers.splitlines(), strict=True):
        answered, text = json.loads(line)
        assert answered == status and words in text, path
    assert "cene" in installation.run("template", "list").stdout
    assert installation.json("verify")["damaged"] == []
