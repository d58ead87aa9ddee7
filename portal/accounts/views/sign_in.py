"""The pages that need no sign-in: the first staff account and the choice of language."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from portal.accounts import first_staff
from portal.common.error_responses import refuse

YEAR = 365 * 24 * 3600


def make_first_staff(request: HttpRequest, token: str) -> HttpResponse:
    if not first_staff.is_valid_token(token):
        return refuse(request, _("This link has been used or is mistyped. Sign in with your account."), 404)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_staff = form.instance.is_superuser = True
        login(request, form.save())
        log("account added", by=form.instance.username, account=form.instance.username, role="administrator")
        messages.success(request, _("Welcome. You are signed in as the archive's administrator."))
        return redirect("home")
    return render(request, "accounts/first_staff.html", {"form": form})


def choose_language(request: HttpRequest, code: str) -> HttpResponse:
    if code not in dict(settings.LANGUAGES):
        raise Http404
    back = request.GET.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    response = HttpResponseRedirect(back if is_ours else "/")
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME, code, max_age=YEAR, secure=settings.LANGUAGE_COOKIE_SECURE, samesite="Lax"
    )
    return response
