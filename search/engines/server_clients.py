"""One interface over the official Elasticsearch and OpenSearch clients, each of which refuses the other's server."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable

JSON, JSON_LINES = "application/json", "application/x-ndjson"
CONNECTIONS = 16
"""How many a process keeps open, for its threads."""
INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")


@dataclass(frozen=True, slots=True)
class ServerAddress:
    opensearch: bool
    origin: str
    """Scheme, host and port, and the path prefix of a reverse proxy, if any."""
    index: str
    login: tuple[str, str] | None = field(repr=False)
    api_key: str = field(repr=False)
    ca: str

    @classmethod
    def at(cls, url: str, api_key: str, ca: str) -> "ServerAddress":
        try:
            parts = urlsplit(url)
            port = f":{parts.port}" if parts.port else {"http": ":80", "https": ":443"}[parts.scheme.rpartition("+")[2]]
        except (ValueError, KeyError):
            parts, port = urlsplit(""), ""
        flavour, _plus, scheme = parts.scheme.rpartition("+")
        path, _slash, index = parts.path.rstrip("/").rpartition("/")
        known = flavour in ("", "elasticsearch", "opensearch") and scheme in ("http", "https")
        if not (known and parts.hostname and INDEX_NAME.fullmatch(index or "hramba")):
            raise Unavailable(
                _(
                    "HRAMBA_SEARCH_URL must look like http://host:9200/index or opensearch+http://host:9200/index, "
                    "with the index’s name in lower case."
                )
            )
        if ca and not Path(ca).is_file():
            raise Unavailable(_("HRAMBA_SEARCH_CA names no file: %(path)s") % {"path": ca})
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        return cls(flavour == "opensearch", f"{scheme}://{host}{port}{path}", index or "hramba", login, api_key, ca)


class ServerError(Exception):
    """An error response from the server. Status 0 means that there was no response."""

    def __init__(self, status: int, detail: object) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, str(detail)


class ServerClient(ABC):
    @abstractmethod
    def request(self, method: str, path: str, body: dict[str, Any] | bytes | None, seconds: float) -> Any:
        """Send a request, or raise `ServerError`. A body of bytes is sent as JSON Lines."""


class ElasticsearchClient(ServerClient):
    def __init__(self, server: ServerAddress) -> None:
        from elasticsearch import Elasticsearch

        options: dict[str, Any] = {"api_key": server.api_key} if server.api_key else {"basic_auth": server.login}
        if server.ca and server.origin.startswith("https:"):
            options["ca_certs"] = server.ca
        self.client = Elasticsearch(
            server.origin, max_retries=1, retry_on_status=(), connections_per_node=CONNECTIONS, **options
        )

    def request(self, method: str, path: str, body: dict[str, Any] | bytes | None, seconds: float) -> Any:
        from elasticsearch import ApiError, TransportError, UnsupportedProductError

        headers = {"accept": JSON} | ({"content-type": JSON_LINES if isinstance(body, bytes) else JSON} if body else {})
        try:
            client = self.client.options(request_timeout=seconds)
            return client.perform_request(method, path, headers=headers, body=body).body
        except ApiError as error:
            if isinstance(error, UnsupportedProductError) or error.meta.status == 406:
                hint = _("it is not Elasticsearch; for OpenSearch, begin HRAMBA_SEARCH_URL with opensearch+")
                raise ServerError(0, hint) from error
            raise ServerError(error.meta.status, error.body) from error
        except TransportError as error:
            raise ServerError(0, error.message) from error


class OpenSearchClient(ServerClient):
    def __init__(self, server: ServerAddress) -> None:
        from opensearchpy import OpenSearch

        headers = {"authorization": f"ApiKey {server.api_key}"} if server.api_key else {}
        self.client = OpenSearch(
            server.origin,
            http_auth=None if server.api_key else server.login,
            headers=headers,
            ca_certs=server.ca or None,
            max_retries=1,
            retry_on_status=(),
            pool_maxsize=CONNECTIONS,
        )

    def request(self, method: str, path: str, body: dict[str, Any] | bytes | None, seconds: float) -> Any:
        from opensearchpy import TransportError

        headers = {"content-type": JSON_LINES if isinstance(body, bytes) else JSON}
        try:
            return self.client.transport.perform_request(
                method, path, params={"request_timeout": seconds}, headers=headers, body=body
            )
        except TransportError as error:
            status = error.status_code if isinstance(error.status_code, int) else 0
            raise ServerError(status, error.info if status else error.error) from error


@lru_cache(maxsize=4)
def client_for(server: ServerAddress, process_id: int) -> ServerClient:
    """Return a cached client, one per process: a forked process must not share its parent's connections."""
    return OpenSearchClient(server) if server.opensearch else ElasticsearchClient(server)
