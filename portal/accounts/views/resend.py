"""Keeps what was typed into a form whose sign-in or CSRF token has expired, and offers to send it again.

The fields travel in the page as hidden inputs, so nothing of them is stored. Files and passwords are left out.
"""

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from portal.accounts.forms import SignInForm
from portal.common.error_responses import refusals_in_form

KEPT = "kept:"
"""The prefix of the fields that the sign-in form carries."""


def sign_in_again(request: HttpRequest) -> HttpResponse:
    target = request.GET.get("next", "")
    if request.method != "POST" or not (target.startswith("/") and url_has_allowed_host_and_scheme(target, None)):
        return redirect("sign-in")
    is_signing_in = KEPT in request.POST
    form = SignInForm(request, request.POST if is_signing_in else None)
    typed = _typed(request, KEPT if is_signing_in else "")
    with refusals_in_form(form):
        if form.is_valid():
            login(request, form.get_user())
            return render(request, "accounts/resend.html", {"target": target, "typed": typed})
    kept = [(KEPT + name, value) for name, value in [("", ""), *typed]]
    return render(request, "accounts/resend.html", {"form": form, "typed": kept}, status=403)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Offer a form of ours again, whose token has expired. One that another site sent is never offered."""
    is_ours = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    if is_ours and "csrfmiddlewaretoken" in request.POST and not any("password" in name for name in request.POST):
        context = {"target": request.get_full_path(), "typed": _typed(request, "")}
        return render(request, "accounts/resend.html", context, status=403)
    return render(request, "403_csrf.html", status=403)


def _typed(request: HttpRequest, prefix: str) -> list[tuple[str, str]]:
    names = (name for name in request.POST if name.startswith(prefix) and name not in (KEPT, "csrfmiddlewaretoken"))
    return [
        (name.removeprefix(prefix), value)
        for name in names
        if "password" not in name
        for value in request.POST.getlist(name)
    ]
