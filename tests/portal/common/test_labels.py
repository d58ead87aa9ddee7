import ast
from pathlib import Path

from ingest.archive.collections import DEFAULT_COLLECTION
from ingest.collect.survey import harvester
from ingest.metadata.statements import DCMI_TYPES
from perma.links.reconcile import SNAPSHOTS, WITHDRAWN
from portal.access.labels import ACTIONS
from portal.cli import PACKAGES
from portal.common.labels import COLLECTION_TITLES, TYPE_NAMES

ROOT = Path(__file__).resolve().parents[3]


def test_every_logged_action_has_a_name_for_people():
    sources = (path.read_text() for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    trees = (ast.parse(source) for source in sources if "from ingest.archive.audit_log import log" in source)
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    actions = (node for call in calls if getattr(call.func, "id", "") == "log" for node in ast.walk(call.args[0]))
    assert {node.value for node in actions if isinstance(getattr(node, "value", None), str)} == set(ACTIONS)


def test_built_in_collections_and_types_are_slovene_on_slovene_pages(archive, client):
    assert {DEFAULT_COLLECTION, harvester.DEFAULT_COLLECTION, SNAPSHOTS, WITHDRAWN} <= set(COLLECTION_TITLES)
    assert set(TYPE_NAMES) == set(DCMI_TYPES)
    document = archive.add("https://x.si/", "<title>Lipa</title><p>Lipa cveti.</p>").document
    archive.add("https://y.si/", "<p>Lipa raste.</p>", collection="Drevesa")
    client.cookies["django_language"] = "sl"
    for path in ("/collections", "/search?q=lipa", "/search/advanced", "/records", "/survey"):
        page = client.get(path).text.lower()
        assert "glavna zbirka" in page and "drevesa" in page and ">main<" not in page, path
    for path in (f"/documents/{document.id}", f"/records/{document.resource_id}"):
        page = client.get(path).text
        assert "<dd>Besedilo<" in page or "<li>Besedilo <" in page
        assert ">Text" not in page
    assert ">Text<" in client.get(f"/records/{document.resource_id}?format=oai_dc").getvalue().decode()
