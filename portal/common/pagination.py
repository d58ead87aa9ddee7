"""Pagination for pages and the API."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field
from ninja.pagination import LimitOffsetPagination

PAGE_SIZE = 50
MAX_LIMIT = 500


def page_of(
    request: HttpRequest, rows: QuerySet[Any, Any] | Sequence[Any], size: int = PAGE_SIZE, *, count: int | None = None
) -> Page[Any]:
    """Return the page that `?page=` names, or the nearest one. Show its links with `{% paging page %}`.

    Give the rows' `count` if it is known, and they are not counted.
    """
    number, paginator = request.GET.get("page", "1")[:12], Paginator(rows, size)
    if count is not None:
        paginator.count = count
    # Django takes a number below 1 for the last page.
    return paginator.get_page(max(1, int(number)) if number.isdecimal() else 1)


class ApiPagination(LimitOffsetPagination):
    """Pagination for `@paginate(ApiPagination)`: `limit` and `offset` in, `items` and `count` out."""

    class Input(LimitOffsetPagination.Input):
        limit: int = Field(PAGE_SIZE, ge=1, le=MAX_LIMIT)
        offset: int = Field(0, ge=0, lt=2**31)

    def __init__(self, **options: Any) -> None:
        super().__init__(max_limit=MAX_LIMIT, **options)
