"""Middleware that makes a double click act once, on every form."""

import hashlib
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from portal.common.edit_forms import SENT_BEFORE
from portal.models import FormSubmission

DOUBLE_CLICK = timedelta(seconds=10)
"""The same form, sent again with the same content within this time of its answer, is the same action."""
LONGEST_REQUEST = timedelta(minutes=2)
KEPT = timedelta(days=2)


class SubmitOnceMiddleware(MiddlewareMixin):
    """Gives a repeated submission the first one's redirect. So a view that makes something must end in a redirect.

    Django masks the CSRF token anew for each page that it renders, so the token tells one page's form from another's.
    """

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *arguments: Any) -> HttpResponseBase | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if not (token := request.POST.get("csrfmiddlewaretoken")):
            return None
        key = hashlib.sha256(ascii((token, request.path, request.user.pk)).encode()).hexdigest()
        files = [(name, file.name, file.size) for name in request.FILES for file in request.FILES.getlist(name)]
        # Keyed, because a form may hold a password.
        digest = salted_hmac(key, ascii((list(request.POST.lists()), files)), algorithm="sha256").hexdigest()
        FormSubmission.objects.filter(at__lt=timezone.now() - KEPT).delete()
        while True:
            last, now = FormSubmission.objects.get_or_create(key=key)[0], timezone.now()
            if last.running and abs(now - last.at) < LONGEST_REQUEST:
                time.sleep(0.1)
            elif last.location and last.digest == digest and abs(now - last.at) < DOUBLE_CLICK:
                return _redirect_again(last)
            elif FormSubmission.objects.filter(key=key, at=last.at).update(running=True, at=now):
                break
        if last.location:
            data = request.POST.copy()
            data[SENT_BEFORE] = "yes"
            vars(request)["_post"] = data
        vars(request)["submission"] = (key, digest, request.session.session_key)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not hasattr(request, "submission"):
            return response
        key, digest, session_key = request.submission
        outcome = {}
        # Signing in or out changes the session's cookie, which a repeated redirect would not bring.
        if response.status_code in (302, 303) and request.session.session_key == session_key:
            if request.session.modified:
                request.session.save()  # The repeated request's page may read it before this answer is finished.
            messages = response.cookies.get(CookieStorage.cookie_name)
            outcome = {
                "digest": digest,
                "location": response["Location"],
                "messages": messages.value if messages else "",
            }
        FormSubmission.objects.filter(key=key).update(running=False, at=timezone.now(), **outcome)
        return response


def _redirect_again(first: FormSubmission) -> HttpResponseBase:
    response = HttpResponseRedirect(first.location)
    if first.messages:
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(CookieStorage.cookie_name, first.messages, secure=secure, httponly=True, samesite="Lax")
    return response
