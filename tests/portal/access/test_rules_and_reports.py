import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from portal.access.models import Report
from portal.accounts.api_keys import make_key

URL = "https://novice.example/clanek"


@pytest.fixture
def capture(archive):
    return archive.add(URL, "<title>Članek</title><p>Lutkovno gledališče</p>")


@pytest.fixture
def staff(librarian):
    client = Client()
    client.force_login(librarian)
    return client


def found(client):
    return client.get("/api/v1/search?q=gledalisce").json()["total"]


def rule_command(*arguments):
    out = io.StringIO()
    call_command("rule", *arguments, "--json", stdout=out)
    return json.loads(out.getvalue())["rules"]


def test_a_rule_takes_effect_at_once_and_both_changes_are_logged(capture, client, staff):
    staff.post(
        "/rules/new", {"scope": "domain", "target": " WWW.Novice.example ", "effect": "block", "reason": "Sklep <b>"}
    )
    assert found(client) == 0
    [rule] = staff.get("/rules").context["page"]
    staff.post(f"/rules/{rule.id}/lift")
    assert found(client) == 1
    log = staff.get("/rules/log").text
    assert log.index("Rule removed") < log.index("Rule added") and "Sklep &lt;b&gt;" in log and "librarian" in log


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"effect": "block"}, "needs a reason"),
        ({"effect": "embargo", "until": "31. 2. 2090"}, "is not a day"),
        ({"effect": "on_site", "networks": "čitalnica"}, "is not a network"),
        ({"effect": "hide", "scope": "collection"}, "There is no collection"),
    ],
)
def test_a_wrong_rule_is_explained_and_what_was_typed_stays(capture, staff, fields, cause):
    page = staff.post("/rules/new", {"scope": "url", "target": URL} | fields).text
    assert cause in page and URL in page


def test_the_api_needs_a_librarians_key_or_a_session_with_its_token(capture, client, reader, librarian):
    def post(sender, key=None):
        rule = {"scope": "prefix", "target": "novice.example/", "effect": "hide"}
        return sender.post(
            "/api/v1/rules", rule, "application/json", headers={"Authorization": f"ApiKey {key}"} if key else {}
        )

    strict, signed_in = Client(enforce_csrf_checks=True), Client(enforce_csrf_checks=True)
    signed_in.force_login(librarian)
    assert [response.status_code for response in (post(strict), post(strict, make_key(reader)), post(signed_in))] == [
        401,
        403,
        403,
    ]
    made = post(strict, key := make_key(librarian))
    assert (made.status_code, found(client)) == (201, 0)
    assert (
        strict.delete(f"/api/v1/rules/{made.json()['id']}", headers={"Authorization": f"apikey {key}"}).status_code
        == 204
    )
    assert [entry["action"] for entry in signed_in.get("/api/v1/log").json()["items"]] == ["rule removed", "rule added"]


@pytest.mark.parametrize("day", ["25. 12. 2090", "25.12.2090", "2090-12-25", "25. december 2090"])
def test_the_command_adds_lists_and_lifts(capture, client, day):
    [rule] = rule_command("Embargo", "URL", URL, "--until", day)
    assert (rule["until"], found(client), rule_command()) == ("2090-12-25", 0, [rule])
    with pytest.raises(CommandError, match="numbers"):
        rule_command("lift", str(rule["id"]), "x")
    rule_command("lift", str(rule["id"]))
    assert found(client) == 1


def test_a_report_reaches_the_inbox_and_closing_it_erases_the_address(capture, client, staff):
    client.post(f"/report/{capture.id}", {"kind": "personal", "message": "Moj <naslov>", "email": "ana@a.example"})
    inbox = staff.get("/reports").text
    assert "Moj &lt;naslov&gt;" in inbox and "ana@a.example" in inbox
    assert client.get("/reports").status_code == 302

    staff.post(f"/reports/{Report.objects.get().id}/close", {"outcome": "Stran je skrita."})

    assert staff.get("/api/v1/reports").json()["count"] == 0
    [closed] = staff.get("/api/v1/reports?closed=true").json()["items"]
    assert (closed["email"], closed["closed_by"], closed["outcome"]) == ("", "librarian", "Stran je skrita.")


def test_reports_are_limited_and_tell_nothing_of_hidden_pages(capture, client):
    for number in range(31):
        last = client.post(f"/report/{capture.id}", {"kind": "other", "message": f"Še enkrat {number}"})
    assert Report.objects.count() == 30 and "too many" in last.text and "Še enkrat" in last.text
    rule_command("hide", "capture", capture.id)
    assert client.get(f"/report/{capture.id}").status_code == 404
