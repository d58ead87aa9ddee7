import io
import json
import re
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from portal.accounts.api_keys import make_key
from portal.accounts.first_staff import first_staff_path
from portal.accounts.models import ApiKey

pytestmark = pytest.mark.django_db

PASSWORD = "tiha čitalnica 47"


def command(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out)
    return out.getvalue()


def sign_in(client, name, password=PASSWORD, address="192.0.2.1"):
    return client.post("/sign-in", {"username": name, "password": password}, REMOTE_ADDR=address).status_code


def with_key(key):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"ApiKey {key}"})


def test_the_first_link_makes_an_administrator_once(client):
    path, form = first_staff_path(), {"username": "ana", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(f"{path}x", form).status_code == 404
    assert client.post(path, form).url == "/"
    assert client.get("/api/v1/account").json() == {"name": "ana", "role": "administrator"}
    assert first_staff_path() is None
    User.objects.update(is_active=False)
    assert Client().post(path, form | {"username": "eva"}).status_code == 404


@pytest.mark.parametrize("typed", ["špela", "Špela", " ŠPELA "])
def test_a_name_signs_in_however_it_is_capitalised(client, typed):
    User.objects.create_user("špela", password=PASSWORD)
    assert sign_in(client, typed) == 302


def test_guessing_is_stopped_without_locking_the_owner_out(client):
    User.objects.create_user("ana", password=PASSWORD)
    assert [sign_in(Client(), "ana") for _ in range(12)] == [302] * 12
    assert [sign_in(client, "Ana", "narobe") for _ in range(11)] == [200] * 10 + [429]
    assert sign_in(client, "ana") == 429
    assert sign_in(client, "ana", address="192.0.2.2") == 302


def test_a_key_is_shown_once_stored_as_a_hash_and_revoked(client, reader):
    client.force_login(reader)
    key = re.search(r"hramba_[0-9a-f]{48}", client.post("/account", {"name": "Zotero"}, follow=True).text)[0]
    assert key not in client.get("/account").text + str(list(ApiKey.objects.values()))
    assert with_key(key).get("/api/v1/account").json() == {"name": "reader", "role": "reader"}
    client.post(f"/account/keys/{ApiKey.objects.get().id}/revoke")
    refused = with_key(key).get("/api/v1/search?q=a")
    assert (refused.status_code, refused.json()) == (401, {"detail": "This API key is unknown or has been revoked."})


def test_nobody_revokes_anothers_key_or_makes_keys_with_a_key(client, reader, administrator):
    key = make_key(administrator)
    client.force_login(reader)
    assert client.post(f"/account/keys/{ApiKey.objects.get().id}/revoke").status_code == 404
    assert [with_key(key).post(path).status_code for path in ("/account", "/users")] == [403, 403]


def test_a_new_user_chooses_a_password_by_a_link_that_works_once(client, administrator):
    client.force_login(administrator)
    path = urlsplit(client.post("/users", {"name": "eva", "role": 2}, follow=True).context["link"]).path
    assert "already an account" in client.post("/users", {"name": "EVA", "role": 1}).text
    eva = Client()
    eva.post(eva.get(path).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert eva.get("/api/v1/account").json() == {"name": "eva", "role": "librarian"}
    assert eva.get("/users").status_code == 403
    assert "has been used" in Client().get(path, follow=True).text


def test_a_changed_password_ends_the_other_sessions(client):
    User.objects.create_user("ana", password=PASSWORD)
    other = Client()
    assert sign_in(client, "ana") == sign_in(other, "ana") == 302
    new = "drugo dolgo geslo"
    client.post("/account/password", {"old_password": PASSWORD, "new_password1": new, "new_password2": new})
    assert [session.get("/account").status_code for session in (client, other)] == [200, 302]


def test_a_closed_account_loses_its_keys_but_the_last_administrator_stays(client, administrator, librarian):
    key = make_key(librarian)
    client.force_login(administrator)
    client.post(f"/users/{librarian.id}", {"role": 2})
    assert with_key(key).get("/api/v1/account").status_code == 401
    assert "only administrator" in client.post(f"/users/{administrator.id}", {"role": 1, "active": "on"}).text
    assert client.get("/users").status_code == 200


def test_commands_make_an_account_and_print_its_key():
    with pytest.raises(CommandError, match="hramba user NAME"):
        command("token", "ana")
    assert json.loads(command("user", "ana", "--role", "Librarian", "--json"))["role"] == "librarian"
    assert with_key(command("token", "ana").strip()).get("/api/v1/rules").status_code == 200
    command("user", "ana", "--close")
    with pytest.raises(CommandError, match="is closed"):
        command("token", "ana")
    with pytest.raises(CommandError, match="valid username"):
        command("user", "ana novak")


@pytest.mark.parametrize(
    ("back", "to"), [("/help?a=1", "/help?a=1"), ("//elsewhere.example", "/"), ("/\\x.example", "/")]
)
def test_the_chosen_language_is_kept_and_leads_back_only_into_the_portal(client, back, to):
    assert client.get("/language/sl", {"next": back}).url == to
    assert '<html lang="sl">' in client.get("/help").text
