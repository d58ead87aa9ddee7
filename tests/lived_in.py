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
PUBLISH = """
from django.contrib.auth.models import User
from ingest.access import Policy, viewer_for
from perma.lists.ordering import order_list
from perma.lists.publishing import publish
from perma.papers.paper import CitedAddress
from perma.snapshots.snapshot_jobs import SnapshotOrder

user = User.objects.get(username="knjiznica")
sources = order_list([CitedAddress("{code}#cvet")], SnapshotOrder("", user), "Viri o lipi")
print(publish(sources, Policy.load(viewer_for(user))).code)
"""
ENQUEUE = """
from dataclasses import asdict
from ingest.access import PUBLIC
from ingest.jobs.runner import enqueue

enqueue("study", name="waiting", study="terms", viewer=asdict(PUBLIC), asked={"scope": "site:trgovina.example"})
enqueue("redraft", templates=["cene"])
enqueue("verify", everything=True)
enqueue("reindex")
"""
LEFT = """
import json
from django.conf import settings
from ingest.jobs.models import Job, OutboxRow

print(json.dumps({
    "jobs": list(Job.objects.exclude(state="done").values_list("kind", "error")),
    "consumers": sorted(set(OutboxRow.objects.values_list("consumer", flat=True))),
    "study": "kozarec" in (settings.HRAMBA_HOME / "cache" / "studies" / "waiting").read_text(),
}))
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
    for model in apps.get_models() if model._meta.app_label not in ("jobs", "search", "summaries")
}))
"""


def live_in(installation, site):
    """Gives a permanent link's code, a private one's, a published list's, and the librarian's API key."""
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
    code = take_snapshot(installation, site.add("/lipa", "<title>Lipa</title><p>Cveti lipa.</p>"))
    return {
        "code": code,
        "listed": installation.python(PUBLISH.format(code=code)).strip(),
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


def assert_all_is_there(installation, *, code, private, key, listed=None):
    """As its users would see it. Release 1 had no published lists."""
    asked = [
        (f"/frozen/{code}/page", "", 200, "Cveti lipa."),
        (f"/p/{code}", "", 200, "Lipa"),
        (f"/frozen/{private}/page", key, 200, "Skrita lipa."),
        ("/api/v1/search?q=lipe", "", 200, '"total": 1'),
        ("/api/v1/search?q=medom+creator:zadruga+udc:638+collection:cebele", "", 200, PAGE),
        (f"/web/2021id_/{PAGE}", "", 200, "Kozarec medu"),
        ("/web/2020id_/https://zaprto.example/", "", 451, "Sodba"),
        ("/oai?verb=ListRecords&metadataPrefix=marc21&set=approved", "", 200, "638.1(497.4)"),
        *([(f"/l/{listed}", "", 200, f"/p/{code}?at=cvet")] if listed else []),
    ]
    answers = installation.python(
        "import json; from django.test import Client\n"
        f"for path, key, *_ in {asked!r}:\n"
        "    client = Client(HTTP_HOST='localhost', HTTP_AUTHORIZATION=key and f'ApiKey {key}')\n"
        "    answer = client.get(path, follow=True)\n"
        "    print(json.dumps([answer.status_code, answer.getvalue().decode()]))\n"
        "import io; from perma.evidence.verification import check_package\n"
        f"print(check_package(io.BytesIO(client.get('/p/{code}/download.wacz').getvalue())).faults)"
    )
    *lines, faults_of_package = answers.splitlines()
    assert faults_of_package == "[]"
    for (path, _key, status, words), line in zip(asked, lines, strict=True):
        answered, text = json.loads(line)
        assert answered == status and words in text, path
    assert "cene" in installation.run("template", "list").stdout
    assert installation.json("verify")["damaged"] == []


def leave_work_waiting(installation):
    """Add rules of each shape, outbox rows for every consumer, and jobs that no worker has started."""
    (waiting := installation.home / "incoming").mkdir(exist_ok=True)
    installation.run("rule", "embargo", "domain", "novice.example", "--until", "2099-01-01")
    installation.run("rule", "allow", "prefix", "novice.example/odprto/")
    installation.run("rule", "on-site", "url", "https://citalnica.example/", "--role", "librarian")
    pages = {
        "https://novice.example/odprto/hrast": "<p>Stari hrast ob cesti.</p>",
        "https://novice.example/zaprto": "<p>Posekan hrast.</p>",
        "https://citalnica.example/": "<p>Hrast v čitalnici.</p>",
        "https://trgovina.example/vosek": "<title>Vosek</title><h1>Vosek</h1><p>Čebelji vosek <b>4,20 €</b></p>",
    }
    records = [warcs.response(url, body) for url, body in pages.items()]
    installation.run("ingest", warcs.write(installation.folder / "novice.warc.gz", *records))
    for name, options in (("javor", ()), ("jelka", ("--collection", "Osnutki", "--unpublished"))):
        crawl = warcs.write(waiting / f"{name}.warc.gz", warcs.response(f"https://{name}.example/", f"<p>{name}</p>"))
        installation.run("ingest", crawl, "--queue", *options)
    installation.python(ENQUEUE)


def assert_waiting_work_gets_done(installation):
    installation.run("catchup")
    left = json.loads(installation.python(LEFT))
    assert left == {"jobs": [], "consumers": [], "study": True}, left
    found = {
        query: [hit["url"] for hit in installation.json("search", query)["hits"]]
        for query in ("hrasta", "site:citalnica.example", "javorja", "jelka", "subject:vosek")
    }
    assert found == {
        "hrasta": ["https://novice.example/odprto/hrast"],
        "site:citalnica.example": ["https://citalnica.example/"],
        "javorja": ["https://javor.example/"],
        "jelka": [],
        "subject:vosek": ["https://trgovina.example/vosek"],
    }, found
    rows = installation.json("track", "cene")["rows"]
    assert [row["values"]["price"][0]["amount"] for row in rows] == [9.9, 9.9, 4.2]
