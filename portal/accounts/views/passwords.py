"""The pages that set a password: by a link, or with the old one."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN, PasswordResetConfirmView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from ingest.access import Role
from portal.accounts.forms import ACCOUNT_AND_ADDRESS_LIMIT
from portal.accounts.password_links import TOKENS, end_password_links
from portal.accounts.rate_limits import client_key
from portal.accounts.views.sign_in import signs_in
from portal.common.permissions import SignedInRequest, requires

CHANGED_BY = "password changed by"
"""The session's key for the CSRF token of the page that has changed the password."""


class SetPasswordView(PasswordResetConfirmView):
    template_name = "accounts/password.html"
    token_generator = TOKENS

    def form_valid(self, form: Any) -> HttpResponse:
        user = form.save(commit=False)
        with transaction.atomic():
            # The link may have ended while the password was being hashed.
            stored = User.objects.select_for_update().get(pk=user.pk)
            self.validlink = TOKENS.check_token(stored, self.request.session.pop(INTERNAL_RESET_SESSION_TOKEN))
            if self.validlink:
                _save_password(user)
        if not self.validlink:
            return self.render_to_response(self.get_context_data())
        login(self.request, user)
        return redirect("account")

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        password = self.request.POST.get("new_password1", "")
        if not self.validlink and self.user and signs_in(self.request, self.user.get_username(), password):
            return redirect("account")
        return super().render_to_response(context, status=400 if self.request.POST else 200)


def change_password(request: HttpRequest) -> HttpResponse:
    # A double click's first half has ended this session, if the browser dropped the answer with the new one.
    name, password = request.POST.get("username", ""), request.POST.get("new_password1", "")
    if request.user.is_anonymous and signs_in(request, name, password):
        return _password_changed(request)
    return _change_own_password(cast(SignedInRequest, request))


@requires(Role.READER, by_key=False)
def _change_own_password(request: SignedInRequest) -> HttpResponse:
    form, page = PasswordChangeForm(request.user, request.POST or None), request.POST.get("csrfmiddlewaretoken")
    if form.is_bound:
        ACCOUNT_AND_ADDRESS_LIMIT.spend(client_key(request))
    is_same_page = page and request.session.get(CHANGED_BY) == page
    if not (is_same_page and request.user.check_password(request.POST.get("new_password1", ""))):
        if not form.is_valid():
            context = {"form": form, "validlink": True}
            return render(request, "accounts/password.html", context, status=400 if form.errors else 200)
        _save_password(form.save(commit=False))
        update_session_auth_hash(request, request.user)
        request.session[CHANGED_BY] = page
    return _password_changed(request)


def _password_changed(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("Your password is changed, and your other sessions are signed out."))
    return redirect("account")


@transaction.atomic
def _save_password(user: Any) -> None:
    user.save(update_fields=["password"])  # A whole save would reopen an account that was closed meanwhile.
    end_password_links(user)
