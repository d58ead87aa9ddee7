"""The user's own account page, and the administrator's pages for all accounts."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from ingest.access import Role
from portal.accounts.api_keys import make_key, revoke
from portal.accounts.forms import KeyForm, NewUserForm, UserForm
from portal.accounts.models import ApiKey
from portal.accounts.password_links import password_link
from portal.accounts.shown_once import redirect_with_secret, secret_to_show
from portal.accounts.users import ROLE_NAMES, add_user, change_user, granted_role
from portal.common.error_responses import refusals_in_form
from portal.common.pagination import page_of
from portal.common.permissions import SignedInRequest, requires


@never_cache
@requires(Role.READER, by_key=False)
def account(request: SignedInRequest) -> HttpResponse:
    form = KeyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_in_form(form):
            return redirect_with_secret(request, request.path, make_key(request.user, form.cleaned_data["name"]))
    context = {
        "form": form,
        "new_key": secret_to_show(request),
        "keys": request.user.api_keys.order_by("-id"),
        "role": ROLE_NAMES[granted_role(request.user)],
    }
    return render(request, "accounts/account.html", context, status=400 if form.errors else 200)


@requires(Role.READER, by_key=False)
@require_POST
def revoke_key(request: SignedInRequest, id: int) -> HttpResponse:
    if key := ApiKey.objects.filter(id=id).first():  # Another tab may have revoked it.
        if key.user_id != request.user.pk:
            raise Http404
        revoke(key)
    messages.success(request, _("The key is revoked."))
    return redirect("account")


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
    context = {"form": form, "page": page, "rows": rows, "wanted": wanted}
    return render(request, "accounts/users.html", context, status=400 if form.errors else 200)


@never_cache
@requires(Role.ADMINISTRATOR, by_key=False)
def user(request: SignedInRequest, id: int) -> HttpResponse:
    person = get_object_or_404(User, id=id)
    if link := secret_to_show(request):
        return render(request, "accounts/link.html", {"person": person, "link": link})
    form = UserForm(request.POST or None, current={"role": granted_role(person).value, "active": person.is_active})
    if form.is_valid():
        with refusals_in_form(form):
            wanted = {"role": granted_role(person), "active": person.is_active} | form.changes
            change_user(person, Role(wanted["role"]), active=bool(wanted["active"]), by=request.user.username)
            messages.success(request, _("The account is saved."))
            return redirect("account" if person == request.user else "users")
    return render(request, "accounts/user.html", {"person": person, "form": form}, status=400 if form.errors else 200)


@never_cache
@requires(Role.ADMINISTRATOR, by_key=False)
@require_POST
def new_password_link(request: SignedInRequest, id: int) -> HttpResponse:
    return _with_link(request, get_object_or_404(User, id=id))


def _with_link(request: SignedInRequest, person: User) -> HttpResponse:
    page = reverse("user", args=[person.pk])
    if not person.is_active:
        messages.error(request, _("The account is closed. Open it before you make a link."))
        return redirect(page)
    return redirect_with_secret(request, page, password_link(person, by=request.user.username))
