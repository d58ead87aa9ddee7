"""The user's own account page, and the administrator's pages for all accounts."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from ingest.access import Role
from portal.accounts.api_keys import make_key, revoke
from portal.accounts.forms import ACCOUNT_AND_ADDRESS_LIMIT, KeyForm, NewUserForm, UserForm
from portal.accounts.rate_limits import client_key
from portal.accounts.users import ROLE_NAMES, add_user, change_user, granted_role, password_link
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires


@never_cache
@requires(Role.READER, by_key=False)
def account(request: SignedInRequest) -> HttpResponse:
    form, new_key = KeyForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        with refusals_in_form(form):
            new_key, form = make_key(request.user, form.cleaned_data["name"]), KeyForm()
    context = {
        "form": form,
        "new_key": new_key,
        "keys": request.user.api_keys.order_by("-id"),
        "role": ROLE_NAMES[granted_role(request.user)],
    }
    return render(request, "accounts/account.html", context)


@requires(Role.READER, by_key=False)
@require_POST
def revoke_key(request: SignedInRequest, id: int) -> HttpResponse:
    revoke(get_object_or_404(request.user.api_keys, id=id))
    messages.success(request, _("The key is revoked."))
    return redirect("account")


@requires(Role.READER, by_key=False)
def change_password(request: SignedInRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_bound:
        ACCOUNT_AND_ADDRESS_LIMIT.spend(client_key(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed, and your other sessions are signed out."))
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form, "validlink": True})


@never_cache
@requires(Role.ADMINISTRATOR, by_key=False)
def users(request: SignedInRequest) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        with refusals_in_form(form):
            return _with_link(request, add_user(**form.cleaned_data, by=request.user.username))
    wanted = request.GET.get("q", "").strip()
    found = User.objects.filter(Q(username__icontains=wanted) | Q(email__icontains=wanted))
    page = page_of(request, found.order_by("-is_active", "-is_superuser", "-is_staff", "username"))
    rows = [(person, ROLE_NAMES[granted_role(person)]) for person in page]
    return render(request, "accounts/users.html", {"form": form, "page": page, "rows": rows, "wanted": wanted})


@requires(Role.ADMINISTRATOR, by_key=False)
def user(request: SignedInRequest, id: int) -> HttpResponse:
    person = get_object_or_404(User, id=id)
    form = UserForm(request.POST or None, initial={"role": granted_role(person).value, "active": person.is_active})
    if form.is_valid():
        with refusals_in_form(form):
            change_user(person, **form.cleaned_data, by=request.user.username)
            messages.success(request, _("The account is saved."))
            return redirect("account" if person == request.user else "users")
    return render(request, "accounts/user.html", {"person": person, "form": form})


@never_cache
@requires(Role.ADMINISTRATOR, by_key=False)
@require_POST
def new_password_link(request: SignedInRequest, id: int) -> HttpResponse:
    return _with_link(request, get_object_or_404(User, id=id))


def _with_link(request: SignedInRequest, person: User) -> HttpResponse:
    link = password_link(person, by=request.user.username)
    return render(request, "accounts/link.html", {"person": person, "link": link})
