"""Request parsing, errors and pagination in the form of Perma's API."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse, QueryDict
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from ingest.exceptions import Refusal, Unavailable
from portal.citing.link_access import LinkClosed, with_notices
from portal.common.error_responses import refuse
from portal.common.permissions import SignedInRequest

DEFAULT_LIMIT = 20
MAX_LIMIT = 500
GENERAL = "error"
PRIVACY_KEY = re.compile(r"(is[-_]?)?(private|public)", re.IGNORECASE)

Handler = Callable[..., Any]


class InvalidFields(Exception):
    def __init__(self, field: str, message: str) -> None:
        self.field, self.message = field, message


@contextmanager
def field_errors(field: str) -> Iterator[None]:
    """Report a refusal as an error of `field`, as Perma does."""
    try:
        yield
    except (Unavailable, LinkClosed):
        raise
    except Refusal as refusal:
        raise InvalidFields(field, str(refusal)) from refusal


def endpoint(*, public: bool = False, **handlers: Handler) -> Callable[..., HttpResponseBase]:
    """Build a view from a handler for each HTTP method. A handler returns JSON, a response, or None for 204."""

    @csrf_exempt  # Only a key is taken, never a session.
    @with_notices
    def view(request: SignedInRequest, **arguments: str) -> HttpResponseBase:
        if not (public or getattr(request, "by_api_key", False)):
            response = refuse(request, _("This needs an API key, sent as “Authorization: ApiKey <key>”."), 401)
            response["WWW-Authenticate"] = "ApiKey"
            return response
        handler = handlers.get("get" if request.method == "HEAD" else str(request.method).lower())
        if handler is None:
            response = refuse(request, _("This address does not take that method."), 405)
            response["Allow"] = ", ".join(map(str.upper, handlers))
            return response
        try:
            with field_errors(GENERAL):
                result = handler(request, **arguments)
        except InvalidFields as invalid:
            return JsonResponse({invalid.field: [invalid.message]}, status=400)
        except Http404:
            return refuse(request, _("Not found."), 404)
        if isinstance(result, HttpResponseBase):
            return result
        if result is None:
            return HttpResponse(status=204)
        return JsonResponse(result, status=201 if request.method == "POST" else 200)

    return view


class RequestFields:
    """A request's fields, from JSON or from a form. Each is None where it was not sent."""

    def __init__(self, request: SignedInRequest) -> None:
        self._fields: dict[str, Any]
        if request.content_type == "multipart/form-data":
            if request.FILES or request.method != "POST":
                message = _("This archive keeps only what it has fetched itself, and takes no uploads.")
                raise InvalidFields("file", message)
            self._fields = request.POST.dict()
        elif "json" in (request.content_type or "") or request.body.lstrip().startswith(b"{"):
            try:
                self._fields = {**json.loads(request.body or "{}")}
            except (ValueError, TypeError, RecursionError):
                raise InvalidFields(GENERAL, _("The request's body is not a JSON object.")) from None
        else:
            self._fields = QueryDict(request.body).dict()
        # Perma's clients send keys that mean nothing here, but a wish for privacy is never passed over.
        for name in filter(PRIVACY_KEY.fullmatch, {*self._fields} - {"is_private"} | {*request.GET}):
            raise InvalidFields(name, _("Say this with “is_private”, in the request's body."))

    def text(self, name: str) -> str | None:
        value = self._fields.get(name)
        if not isinstance(value, str | None):
            raise InvalidFields(name, _("This must be text."))
        return value

    def texts(self, name: str) -> list[str]:
        values = self._fields.get(name, [])
        if not (isinstance(values, list) and all(isinstance(value, str) for value in values)):
            raise InvalidFields(name, _("This must be a list of addresses."))
        return values

    def flag(self, name: str) -> bool | None:
        meanings = {"true": True, "1": True, "on": True, "false": False, "0": False, "none": None, "": None}
        if (value := str(self._fields.get(name)).lower()) not in meanings:
            raise InvalidFields(name, _("This must be true or false."))
        return meanings[value]

    def number(self, name: str) -> int | None:
        return None if self._fields.get(name) in (None, "") else _whole_number(name, str(self._fields[name]))


def paginated(
    request: SignedInRequest, rows: QuerySet[Any] | Sequence[Any], serialize: Callable[[list[Any]], list[Any]]
) -> dict[str, Any]:
    """Return the requested page of `rows` as Perma's `meta` and `objects`."""
    limit = min(_whole_number("limit", request.GET.get("limit") or "0") or DEFAULT_LIMIT, MAX_LIMIT)
    offset = _whole_number("offset", request.GET.get("offset") or "0")
    total = rows.count() if isinstance(rows, QuerySet) else len(rows)

    def page_at(start: int) -> str:
        query = request.GET.copy()
        query["limit"], query["offset"] = str(limit), str(max(0, start))
        return request.build_absolute_uri(f"{request.path}?{query.urlencode()}")

    meta = {
        "limit": limit,
        "next": page_at(offset + limit) if offset + limit < total else None,
        "offset": offset,
        "previous": page_at(offset - limit) if offset else None,
        "total_count": total,
    }
    return {"meta": meta, "objects": serialize(list(rows[offset : offset + limit]))}


def _whole_number(name: str, text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 15):
        raise InvalidFields(name, _("This must be a whole number."))
    return int(text)
