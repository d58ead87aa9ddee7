"""Two tabs, a double click, Back and an expired sign-in, on the mechanisms that every form shares."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from ingest.archive.models import Collection
from perma.models import Organisation
from portal.models import FormSubmission
from tests.browsers import Tab, browser

EDIT = "/collections/volitve/edit"


@pytest.fixture
def tab(archive, librarian):
    archive.add("https://x.si/", collection="Volitve")
    return lambda: Tab(browser(librarian), EDIT, "title")


def stored():
    return Collection.objects.values_list("title", "description", "language").get()


def test_changes_to_different_fields_merge(tab):
    first, second = tab(), tab()
    first.send(title="Volitve 2026", language="en")
    second.send(description="Strani strank.\r\nIn kandidatov.")
    assert stored() == ("Volitve 2026", "Strani strank.\nIn kandidatov.", "en")


def test_a_true_conflict_shows_both_values_and_keeps_all_that_was_typed(tab):
    first, second = tab(), tab()
    first.send(title="Prvi naslov", language="en")
    second.send(title="Drugi naslov", description="Opis")
    assert second.response.status_code == 400 and "“Prvi naslov”" in second.text
    assert [second.values[name] for name in ("title", "description", "language")] == [
        ["Drugi naslov"],
        ["Opis"],
        ["en"],
    ]
    assert stored() == ("Prvi naslov", "", "en")
    second.send()
    assert stored() == ("Drugi naslov", "Opis", "en")


def test_the_same_change_in_two_tabs_is_no_conflict(tab):
    first, second = tab(), tab()
    first.send(title="Isti")
    assert second.send(title="Isti").response.status_code == 200


def test_typing_the_first_value_again_after_back_is_not_passed_over(tab):
    page = tab()
    page.post(title="Pomota")
    assert "“Pomota”" in page.send(title="Volitve").text
    page.send()
    assert stored()[0] == "Volitve"


@pytest.mark.django_db(transaction=True)
def test_a_double_click_acts_once_and_both_clicks_lead_to_the_result(reader):
    page = Tab(browser(reader), "/links")
    [token] = page.values["csrfmiddlewaretoken"]

    def click(_):
        try:
            return page.client.post("/links/organisations", {"name": "Revija", "csrfmiddlewaretoken": token})
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        answers = [*threads.map(click, range(2)), click(2)]
    assert [answer.url for answer in answers] == [f"/links/organisations/{Organisation.objects.get().id}"] * 3


def test_a_repeated_click_gets_the_message_and_a_later_one_acts_again(tab):
    page = tab()
    page.post(title="Novi")
    Collection.objects.update(title="Volitve")
    assert "The collection is saved." in page.post(title="Novi").text and stored()[0] == "Volitve"
    FormSubmission.objects.update(at=F("at") - timedelta(minutes=1))
    page.post(title="Novi", description="Opis")
    assert stored()[1] == "Opis"


def test_what_was_typed_outlives_an_expired_sign_in_and_a_wrong_password(tab, librarian):
    page = tab()
    librarian.set_password("dolgo geslo za preizkus")  # This ends the session.
    librarian.save()
    page.send(description='Dolg "opis" <b>\r\nv dveh vrsticah')
    assert "Your sign-in has ended" in page.text and stored()[1] == ""
    page.send(username="librarian", password="narobe")
    page.send(username="librarian", password="dolgo geslo za preizkus")
    assert "dolgo geslo" not in page.response.text
    page.send()
    assert stored()[1] == 'Dolg "opis" <b>\nv dveh vrsticah'


def test_a_form_with_an_expired_token_is_offered_again_but_never_another_sites(tab):
    page = tab()
    del page.client.cookies["csrftoken"]
    foreign = page.client.post(EDIT, page.values | {"title": "Tuji"}, headers={"Origin": "http://other.example"})
    assert foreign.status_code == 403 and "Tuji" not in foreign.text
    page.send(title="Novi").send()
    assert stored()[0] == "Novi"


@pytest.mark.parametrize(
    ("action", "listing"),
    [("/templates/schedules/1/end", "/templates/schedules"), ("/templates/saved/cene/remove", "/templates")],
)
def test_removing_what_another_tab_has_removed_leads_back_to_the_list(db, client, librarian, action, listing):
    client.force_login(librarian)
    assert client.post(action).url == listing
