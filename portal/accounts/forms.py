"""The forms for signing in, API keys and accounts."""

import hashlib
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from ingest.access import Role
from perma.links.usernames import user_named
from portal.accounts.devices import known_device
from portal.accounts.rate_limits import RateLimit, network_of
from portal.common.edit_forms import EditForm

ACCOUNT_AND_ADDRESS_LIMIT = RateLimit("sign-in to an account from an address", 10, timedelta(minutes=15))
ADDRESS_LIMIT = RateLimit("sign-in from an address", 100, timedelta(minutes=15))
ACCOUNT_LIMIT = RateLimit("sign-in to an account", 200, timedelta(hours=1))
DEVICE_LIMIT = RateLimit("sign-in from a known device", 10, timedelta(minutes=15))
ACCOUNT_DEVICES_LIMIT = RateLimit("sign-in to an account from its known devices", 200, timedelta(hours=1))


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _("The name or the password is wrong, or the account is closed."),
    }

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        user = user_named(name)
        return user.username if user else name

    def clean(self) -> dict[str, Any]:
        """Count the attempt before checking it, so that parallel guesses cannot pass the limit during hashing."""
        if self.errors or self.request is None:
            return self.cleaned_data
        counted = _limits(self.request, self.cleaned_data["username"])
        with transaction.atomic():
            for rate, client in counted.items():
                rate.spend(client)
        cleaned = super().clean()
        for rate, client in counted.items():
            rate.refund(client)
        return cleaned


def _limits(request: HttpRequest, name: str) -> dict[RateLimit, str]:
    """Return the limits that an attempt counts against, with its key in each. Strangers share none with a device."""
    user, network, name = user_named(name), network_of(request), name.casefold()
    if user and (device := known_device(request, user)):
        return {DEVICE_LIMIT: device, ACCOUNT_DEVICES_LIMIT: name}
    # A hash, since a typed name could pass for a part of the key.
    name = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return {ACCOUNT_AND_ADDRESS_LIMIT: f"{network} {name}", ADDRESS_LIMIT: network, ACCOUNT_LIMIT: name}


class KeyForm(forms.Form):
    name = forms.CharField(label=_("What the key is for"), max_length=100, required=False)


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=[
            (Role.READER.value, _("Reader: makes permanent links")),
            (Role.LIBRARIAN.value, _("Librarian: also catalogues, adds material and sets access rules")),
            (Role.ADMINISTRATOR.value, _("Administrator: also manages accounts")),
        ],
        coerce=lambda value: Role(int(value)),
        initial=Role.READER.value,
        widget=forms.RadioSelect,
    )


class NewUserForm(RoleForm):
    name = forms.CharField(label=_("User name"), max_length=150, help_text=_("Letters, digits and @ . + - _"))
    email = forms.EmailField(label=_("E-mail address (optional)"), max_length=254, required=False)
    field_order = ["name", "email", "role"]


class UserForm(EditForm, RoleForm):
    active = forms.BooleanField(
        label=_("The account is open"),
        required=False,
        help_text=_("A closed account cannot sign in or use its keys. Its links and decisions stay."),
    )
