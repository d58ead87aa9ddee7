"""The forms for signing in, API keys and accounts."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from ingest.access import Role
from perma.links.usernames import user_named
from portal.accounts.rate_limits import RateLimit, network_of

ACCOUNT_AND_ADDRESS_LIMIT = RateLimit("sign-in to an account from an address", 10, timedelta(minutes=15))
ADDRESS_LIMIT = RateLimit("sign-in from an address", 100, timedelta(minutes=15))
ACCOUNT_LIMIT = RateLimit("sign-in to an account", 200, timedelta(hours=1))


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
        network, name = network_of(self.request), self.cleaned_data["username"].casefold()
        counted = {ACCOUNT_AND_ADDRESS_LIMIT: f"{network} {name}", ADDRESS_LIMIT: network, ACCOUNT_LIMIT: name}
        with transaction.atomic():
            for rate, client in counted.items():
                rate.spend(client)
        cleaned = super().clean()
        for rate, client in counted.items():
            rate.refund(client)
        return cleaned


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


class UserForm(RoleForm):
    active = forms.BooleanField(
        label=_("The account is open"),
        required=False,
        help_text=_("A closed account cannot sign in or use its keys. Its links and decisions stay."),
    )
