import pytest
from django.contrib.auth.models import User
from django.test import Client

pytestmark = pytest.mark.django_db

PASSWORD = "tiha čitalnica 47"


@pytest.fixture(autouse=True)
def ana():
    return User.objects.create_user("ana", password=PASSWORD)


def sign_in(client, password=PASSWORD, name="ana", address="10.0.0.2", **headers):
    form = {"username": name, "password": password}
    return client.post("/sign-in", form, REMOTE_ADDR=address, headers=headers).status_code


def test_no_number_of_strangers_keeps_out_a_browser_that_has_signed_in(client):
    sign_in(client)
    client.post("/sign-out")
    guesses = [sign_in(Client(), "narobe", address=f"10.0.0.{number // 10}") for number in range(210)]
    assert guesses == [200] * 200 + [429] * 10
    assert sign_in(client) == 302


def test_a_known_browser_guesses_no_more_than_others_and_only_at_its_own_account(client):
    User.objects.create_user("eva", password=PASSWORD)
    sign_in(client, name="eva")
    assert [sign_in(client, "narobe", "eva") for _ in range(11)] == [200] * 10 + [429]
    assert [sign_in(Client(), "narobe") for _ in range(10)] + [sign_in(client, "narobe")] == [200] * 10 + [429]


def test_a_new_password_forgets_the_browsers_that_knew_the_old_one(client, ana):
    sign_in(client)
    ana.set_password("drugo dolgo geslo")
    ana.save()
    assert [sign_in(Client(), "narobe") for _ in range(10)] + [sign_in(client, "narobe")] == [200] * 10 + [429]


def test_behind_an_unknown_proxy_a_stranger_locks_out_only_themselves(client):
    guesses = [sign_in(Client(), "narobe", x_forwarded_for=f"192.0.2.{number}, 198.51.100.1") for number in range(11)]
    assert guesses == [200] * 10 + [429]
    assert sign_in(client, x_forwarded_for="198.51.100.2") == 302
