"""`{% load portal %}`: forms, paging, and the portal's way of writing numbers, days and addresses."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from urllib.parse import unquote

from django import template
from django.conf import settings
from django.core.paginator import Page
from django.forms import BaseForm, BoundField
from django.utils import translation
from django.utils.formats import date_format, number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ingest.access import Role, role_of
from ingest.text.languages import display_name
from ingest.warc.urls import host_of, readable_host
from portal.common.labels import collection_title, type_name
from portal.navigation import menus

register = template.Library()
register.filter(collection_title)
register.filter(type_name)
register.filter("host", readable_host)

NON_ASCII_ESCAPES = re.compile(r"(%[89a-fA-F][0-9a-fA-F])+")


@register.simple_tag(takes_context=True)
def shell(context: template.Context) -> dict[str, Any]:
    """Return the context of `base.html`. The server error page is rendered without a request."""
    request = context.get("request")
    user = getattr(request, "user", None)
    return {
        "name": settings.HRAMBA_NAME,
        "contact": settings.HRAMBA_CONTACT,
        "languages": settings.LANGUAGES,
        "menus": menus(role_of(user) if user else Role.PUBLIC, getattr(request, "path", "")),
    }


@register.inclusion_tag("parts/fields.html")
def fields(form: BaseForm) -> dict[str, Any]:
    """Render all of a form's fields, under its general errors."""
    return {"form": form}


@register.inclusion_tag("parts/field.html")
def field(bound: BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("parts/paging.html", takes_context=True)
def paging(context: template.Context, page: Page[Any]) -> dict[str, Any]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1)
    return {"page": page, "numbers": list(numbers), "request": context["request"]}


@register.filter
def number(value: float) -> str:
    return number_format(value, force_grouping=True)


@register.filter
def day(value: date | None) -> SafeString | str:
    if not value:
        return ""
    return format_html('<time datetime="{}">{}</time>', date_format(value, "Y-m-d"), _format_day(value))


@register.filter
def moment(value: datetime | None) -> SafeString | str:
    if not value:
        return ""
    stamp, clock = date_format(value, r"Y-m-d\TH:i:s\Z"), date_format(value, "H:i")
    return format_html('<time datetime="{}">{}, {} UTC</time>', stamp, _format_day(value), clock)


@register.filter
def address(url: str) -> str:
    """Show a URL without its scheme, and with Punycode and non-ASCII escapes decoded."""
    text = re.sub(r"^https?://", "", url)
    if "xn--" in (name := host_of(url)):
        text = text.replace(name, readable_host(name), 1)
    text = NON_ASCII_ESCAPES.sub(lambda found: _decode_escapes(found[0]), text)
    return text.removesuffix("/") if text.count("/") == 1 else text


@register.filter
def language_name(code: str) -> str:
    return translation.gettext("unknown") if code in ("", "und") else display_name(code)


def readable_day(text: str) -> str:
    """Format a record's date like the portal's own dates, if it is a whole day."""
    with suppress(ValueError):
        if (found := date.fromisoformat(text)).isoformat() == text:
            return _format_day(found)
    return text


def _decode_escapes(escapes: str) -> str:
    letters = unquote(escapes)
    return letters if letters.isprintable() and "\ufffd" not in letters else escapes


def _format_day(value: date) -> str:
    return date_format(value, "j. n. Y" if translation.get_language() == "sl" else "j M Y")
