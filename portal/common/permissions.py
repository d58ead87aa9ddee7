"""Role checks for views and API operations."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import APIKeyHeader
from ninja.utils import check_csrf

from ingest.access import Policy, Role, role_of

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class PortalRequest(HttpRequest):
    """A request with the access policy that `PortalMiddleware` adds."""

    policy: Policy


class SignedInRequest(PortalRequest):
    """A request that has passed `requires` or `ApiRole`."""

    user: User


def requires(role: Role, *, by_key: bool = True) -> Callable[[View], View]:
    """Guard a view: redirect anonymous users to sign in, and refuse users with a lower role.

    `by_key=False` also refuses API keys, so that a leaked key cannot create keys or accounts.
    """

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return ask_to_sign_in(request)
            _check_role(request, role)
            if not by_key and getattr(request, "by_api_key", False):
                raise PermissionDenied(_("An API key cannot manage accounts. Sign in with a password."))
            return view(request, *args, **kwargs)

        return cast(View, guarded)

    return guard


def ask_to_sign_in(request: HttpRequest) -> HttpResponseBase:
    """Lead to the sign-in page. A browser takes the form that it has sent along, so that nothing typed is lost."""
    if "csrfmiddlewaretoken" in request.POST:
        again = reverse("sign-in-again", query={"next": request.get_full_path()})
        return HttpResponseRedirect(again, preserve_request=True)
    return redirect_to_login(request.get_full_path())


class ApiRole(APIKeyHeader):
    """An API operation's role check, as `auth=ApiRole(Role.LIBRARIAN)`. It accepts an API key or a session."""

    param_name = "Authorization"
    openapi_description = "ApiKey, a space and the key."

    def __init__(self, role: Role) -> None:
        self.role = role
        super().__init__()

    def authenticate(self, request: HttpRequest, key: str | None) -> object:
        if not request.user.is_authenticated:
            raise HttpError(401, _("This needs an API key, sent as “Authorization: ApiKey <key>”."))
        if check_csrf(request):
            raise HttpError(403, _("A request that uses a session needs its CSRF token. Scripts send an API key."))
        _check_role(request, self.role)
        return request.user


def _check_role(request: HttpRequest, role: Role) -> None:
    if role_of(request.user) < role:
        raise PermissionDenied(
            _("This is for administrators.") if role is Role.ADMINISTRATOR else _("This is for the library's staff.")
        )
