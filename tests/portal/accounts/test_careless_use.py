import re
import time
from copy import deepcopy
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from ingest.access import Role
from portal.accounts.api_keys import make_key, user_for_key
from portal.accounts.first_staff import first_staff_path
from portal.accounts.models import ApiKey
from portal.accounts.password_links import password_link
from portal.accounts.users import add_user
from portal.models import FormSubmission
from tests.browsers import Tab, browser

pytestmark = pytest.mark.django_db

PASSWORD, NEW = "tiha čitalnica 47", "drugo dolgo geslo"
LINK = r"/password/\w+/[\w-]+"


def double_click(tab, first_answer_arrives, **typed):
    cookies = deepcopy(tab.client.cookies)
    tab.post(**typed)
    if not first_answer_arrives:
        tab.client.cookies = cookies
    return tab.send(**typed)


def test_a_double_click_makes_one_key_and_shows_it_for_a_moment(reader, monkeypatch):
    tab = double_click(Tab(browser(reader), "/account", "name"), True, name="Zotero")
    key = re.search("hramba_[0-9a-f]{48}", tab.text)[0]
    assert (user_for_key(key), ApiKey.objects.count()) == (reader, 1)
    stored = str([Session.objects.get().get_decoded(), *FormSubmission.objects.values()])
    assert key not in stored and key.encode().hex() not in stored
    assert key not in browser(reader).get(tab.address).text
    later = time.time() + 20
    monkeypatch.setattr(time, "time", lambda: later)
    assert key not in tab.client.get(tab.address).text


def test_a_double_click_makes_one_account_and_one_link_that_works(administrator):
    client = browser(administrator)
    made = double_click(Tab(client, "/users", "name"), True, name="eva")
    assert "For the account eva" in Tab(browser(), re.search(LINK, made.text)[0]).text
    tab = Tab(client, urlsplit(made.address).path)
    tab.form.drop_tree()
    first, second = (re.search(LINK, tab.post().text)[0] for _ in range(2))
    assert first == second and "For the account eva" in Tab(browser(), first).text


def test_one_administrator_closes_an_account_while_another_changes_its_role(administrator, reader):
    closing, promoting = (Tab(browser(administrator), f"/users/{reader.id}", "role") for _ in range(2))
    closing.send(active=None)
    promoting.send(role=Role.LIBRARIAN.value)
    reader.refresh_from_db()
    assert (reader.is_active, reader.is_staff) == (False, True)


def test_a_refused_account_comes_back_filled_in(administrator):
    tab = Tab(browser(administrator), "/users", "name").send(name=administrator.username, email="a@example.si")
    assert (tab.response.status_code, tab.values["email"]) == (400, ["a@example.si"])


def test_a_key_is_revoked_from_two_tabs(client, reader):
    make_key(reader)
    client.force_login(reader)
    path = f"/account/keys/{ApiKey.objects.get().id}/revoke"
    assert all("The key is revoked." in client.post(path, follow=True).text for _ in range(2))


@pytest.mark.parametrize("arrives", [True, False])
class TestADoubleClickThatChangesTheSession:
    def test_signs_in_and_out(self, arrives):
        User.objects.create_user("ana", password=PASSWORD)
        tab = double_click(Tab(browser(), "/account"), arrives, username="Ana", password=PASSWORD)
        assert (tab.response.status_code, tab.address) == (200, "/account")
        assert double_click(tab, arrives).address == "/"
        assert tab.client.get("/account").status_code == 302

    def test_makes_the_first_account(self, arrives):
        typed = {"username": "ana", "password1": PASSWORD, "password2": PASSWORD}
        tab = double_click(Tab(browser(), first_staff_path()), arrives, **typed)
        assert (tab.address, tab.client.get("/users").status_code, User.objects.count()) == ("/", 200, 1)

    def test_sets_a_password(self, arrives):
        tab = Tab(browser(), urlsplit(password_link(add_user("ana", Role.READER))).path)
        assert double_click(tab, arrives, new_password1=NEW, new_password2=NEW).address == "/account"

    def test_changes_a_password(self, arrives):
        tab = Tab(browser(User.objects.create_user("ana", password=PASSWORD)), "/account/password")
        double_click(tab, arrives, old_password=PASSWORD, new_password1=NEW, new_password2=NEW)
        assert "Your password is changed" in tab.text
