import pytest
from annif_client import AnnifClient
from django.test import Client

from tests.subjects import BEES, THEATRE

SUGGEST = "/v1/projects/udc/suggest"


def test_annif_client_works_against_the_server(live_server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "localhost")
    annif = AnnifClient(api_base=f"{live_server.url}/v1/")
    assert annif.api_info["version"]
    assert annif.projects == [annif.get_project("udc")]
    assert {"project_id", "name", "language", "backend"} <= annif.projects[0].keys()
    [result] = annif.suggest("udc", BEES, limit=1, threshold=0.2)
    assert result.keys() == {"uri", "label", "notation", "score"}
    assert (result["notation"], result["label"]) == ("638.1", "Čebelarstvo")
    batch = annif.suggest_batch("udc", [{"text": THEATRE, "document_id": "oder"}, {"text": ""}], limit=1)
    assert [(document["document_id"], [hit["notation"] for hit in document["results"]]) for document in batch] == [
        ("oder", ["792"]),
        (None, []),
    ]
    assert annif.detect_language(f"{BEES} {THEATRE}", ["en", "sl"])["results"][0]["language"] == "sl"
    with pytest.raises(ValueError, match="no such project"):
        annif.suggest("yso", BEES)


def test_limit_threshold_and_language_are_obeyed(db):
    def results(**fields):
        return Client(enforce_csrf_checks=True).post(SUGGEST, {"text": f"{BEES} {THEATRE}", **fields}).json()["results"]

    both = results(language="en")
    assert {hit["label"] for hit in both[:2]} == {"Beekeeping", "Theatre"}
    assert len(results(threshold=both[0]["score"])) == len(results(limit=1)) == 1
    assert results(limit=0) == []


@pytest.mark.parametrize(
    "fields",
    [
        {},
        *(
            {"text": BEES, name: value}
            for name, value in [
                ("limit", "-1"),
                ("limit", "x"),
                ("threshold", "nan"),
                ("threshold", "2"),
                ("language", "xx"),
            ]
        ),
    ],
)
def test_a_wrong_form_gets_a_problem_document(client, db, fields):
    response = client.post(SUGGEST, fields)
    assert (response.status_code, response["Content-Type"]) == (400, "application/problem+json")
    assert response.json()["detail"]


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[" * 100_000, {"documents": [{}]}, {"documents": [{"text": "a"}] * 33}], ids=range(5)
)
def test_a_wrong_batch_gets_a_problem_document(client, db, body):
    assert client.post(f"{SUGGEST}-batch", body, content_type="application/json").json()["status"] == 400


def test_strangers_cannot_teach_the_classifier(client, db):
    assert client.post("/v1/projects/udc/learn", [], content_type="application/json").status_code == 403
