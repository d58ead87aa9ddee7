"""The lookup key of a request that is not a GET: pywb's form, which folds the method and the body into the query."""

import base64
import email
import json
from collections import Counter
from collections.abc import Iterator
from email.message import Message
from urllib.parse import unquote_plus, urlencode

from ingest.warc.urls import url_key

MAX_QUERY = 4096
MAX_REQUEST_BODY = 1 << 20


def request_key(url: str, method: str, content_type: str, body: bytes) -> str:
    method = method.upper()
    if method == "GET":
        return url_key(url)
    query = _as_query(content_type, body)[:MAX_QUERY] if body and method in ("POST", "PUT") else ""
    return url_key(f"{url}{'&' if '?' in url else '?'}__wb_method={method}{'&' if query else ''}{query}")


def _as_query(content_type: str, body: bytes) -> str:
    try:
        if content_type.startswith("application/x-www-form-urlencoded"):
            return unquote_plus(body.decode())
        if content_type.startswith("multipart/"):
            return urlencode(_form_fields(content_type, body))
        if content_type.startswith(("application/json", "text/plain")):
            return urlencode(list(_numbered(_leaves("", json.loads(body)))))
    except (ValueError, RecursionError):
        if content_type.startswith("application/json"):
            return ""
    return f"__wb_post_data={base64.b64encode(body[:MAX_QUERY]).decode()}"


def _form_fields(content_type: str, body: bytes) -> list[tuple[str, object]]:
    form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    if not form.is_multipart():
        raise ValueError("The form has no parts.")
    parts = [part for part in form.get_payload() if isinstance(part, Message)]
    return [
        (str(part.get_param("name", "", "content-disposition")), part.get_payload(decode=True) or "") for part in parts
    ]


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(name, inner)
    elif name:
        yield name, str(value)


def _numbered(fields: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    seen: Counter[str] = Counter()
    for name, value in fields:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}.{seen[name]}_", value
