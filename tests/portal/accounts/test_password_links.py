from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from ingest.access import Role
from ingest.archive import ledger
from ingest.archive.ledger import EntryKind
from portal.accounts.account_entries import apply_account
from portal.accounts.models import PasswordLinkSalt
from portal.accounts.password_links import password_link
from portal.accounts.users import add_user, change_user
from tests.browsers import Tab, browser

pytestmark = pytest.mark.django_db

OLD, NEW, STOLEN = "tiha čitalnica 47", "drugo dolgo geslo", "tujčevo dolgo geslo"


def twice(password):
    return {"new_password1": password, "new_password2": password}


def link(user):
    return urlsplit(password_link(user)).path


def change_own(user, path):
    Tab(browser(user), "/account/password").send(old_password=OLD, **twice(NEW))


def close_and_reopen(user, path):
    change_user(user, Role.READER, active=False)
    change_user(user, Role.READER, active=True)


@pytest.mark.parametrize(
    "end",
    [
        change_own,
        close_and_reopen,
        pytest.param(lambda user, path: Tab(browser(), path).send(**twice(NEW)), id="used"),
        pytest.param(lambda user, path: link(user), id="newer"),
        pytest.param(lambda user, path: change_user(user, Role.READER, active=False), id="closed"),
    ],
)
def test_an_ended_link_sets_no_password_even_if_it_was_opened_before(end):
    user = User.objects.create_user("ana", password=OLD)
    opened = Tab(browser(), path := link(user))
    end(user, path)
    assert "has been used" in opened.send(**twice(STOLEN)).text
    assert "has been used" in Client().get(path, follow=True).text
    assert not User.objects.get().check_password(STOLEN)


def test_the_newest_link_works():
    user = add_user("ana", Role.READER)
    link(user)
    assert Tab(browser(), link(user)).send(**twice(NEW)).address == "/account"
    assert User.objects.get().check_password(NEW)


def test_an_older_database_does_not_revive_a_used_link(django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        path = link(add_user("ana", Role.READER))
    backup = [User.objects.get(), PasswordLinkSalt.objects.get()]
    with django_capture_on_commit_callbacks(execute=True):
        Tab(browser(), path).send(**twice(NEW))
    for row in backup:
        row.save()
    apply_account("ana", ledger.state_of(EntryKind.ACCOUNT, "ana"), "")
    assert "has been used" in Client().get(path, follow=True).text
