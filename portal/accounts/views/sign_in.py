"""The pages that need no sign-in: the first staff account, a repeated sign-in, and the choice of language."""

from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.encoding import force_bytes
from django.utils.http import url_has_allowed_host_and_scheme, urlsafe_base64_encode
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from perma.links.usernames import user_named
from portal.accounts import first_staff
from portal.accounts.forms import SignInForm
from portal.accounts.views import resend
from portal.common.error_responses import RateLimitExceeded, refuse

YEAR = 365 * 24 * 3600


def make_first_staff(request: HttpRequest, token: str) -> HttpResponse:
    if not first_staff.is_valid_token(token):
        if signs_in(request, request.POST.get("username", ""), request.POST.get("password1", "")):
            return redirect("home")
        return refuse(request, _("This link has been used or is mistyped. Sign in with your account."), 404)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_staff = form.instance.is_superuser = True
        login(request, form.save())
        log("account added", by=form.instance.username, account=form.instance.username, role="administrator")
        messages.success(request, _("Welcome. You are signed in as the archive's administrator."))
        return redirect("home")
    return render(request, "accounts/first_staff.html", {"form": form}, status=400 if form.errors else 200)


def signs_in(request: HttpRequest, name: str, password: str) -> bool:
    """Try to sign in with a form whose link is used up: a browser drops the answer to a double click's first half."""
    form = SignInForm(request, {"username": name, "password": password})
    if form.is_valid():
        login(request, form.get_user())
    return form.is_valid()


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Lead on from a form that has signed its sender in already, which gave the browser a new CSRF token."""
    route, user = request.resolver_match, request.user
    if route and user.is_authenticated and request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}":
        if route.url_name in ("sign-in", "first-staff") and user_named(request.POST.get("username", "")) == user:
            return HttpResponseRedirect(_own_path(request.POST.get("next", "")))
        if route.url_name == "set-password" and route.kwargs["uidb64"] == urlsafe_base64_encode(force_bytes(user.pk)):
            with suppress(RateLimitExceeded):
                if signs_in(request, user.get_username(), request.POST.get("new_password1", "")):
                    return redirect("account")
            return redirect(request.path)
    return resend.csrf_failure(request, reason)


def choose_language(request: HttpRequest, code: str) -> HttpResponse:
    if code not in dict(settings.LANGUAGES):
        raise Http404
    response = HttpResponseRedirect(_own_path(request.GET.get("next", "")))
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME, code, max_age=YEAR, secure=settings.LANGUAGE_COOKIE_SECURE, samesite="Lax"
    )
    return response


def _own_path(path: str) -> str:
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else "/"
