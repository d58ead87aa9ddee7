"""Requests to a search server, with its refusals put in an operator's words."""

import os
import re
import time
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal, Unavailable
from search.engines.interface import IndexLost
from search.engines.server_clients import ServerAddress, ServerError, client_for
from search.engines.server_queries import Body

READ_SECONDS, WRITE_SECONDS = 20, 120
BACK_OFF_SECONDS = (0.1, 0.2, 0.5, 1, 2, 4, 8, 16)
BUSY = 429
DENIED_ACTION = re.compile(r"(?:no permissions for|action) \[((?:indices|cluster):[^ ,]+?)\](?: |$|['\"])")


class ServerConnection:
    def __init__(self, url: str) -> None:
        self.server = ServerAddress.at(url, settings.HRAMBA_SEARCH_API_KEY, settings.HRAMBA_SEARCH_CA)
        self.client = client_for(self.server, os.getpid())
        self.address = f"{self.server.origin}/{self.server.index}"

    def request(self, method: str, path: str, body: Body | bytes | None = None, *, writing: bool = False) -> Any:
        """Send a request. If the server is busy, a write retries with back-off and a read fails at once."""
        pauses = iter(BACK_OFF_SECONDS if writing else ())
        while True:
            try:
                return self.client.request(method, path, body, WRITE_SECONDS if writing else READ_SECONDS)
            except ServerError as rejected:
                if rejected.status != BUSY or (pause := next(pauses, None)) is None:
                    raise self.refusal(rejected) from rejected
                time.sleep(pause)

    def refusal(self, rejected: ServerError) -> Refusal:
        if "search_context_missing" in rejected.detail:
            return interrupted()
        if "index_not_found_exception" in rejected.detail:
            return IndexLost(self.address)
        if "too_many_clauses" in rejected.detail or "too_many_nested_clauses" in rejected.detail:
            return Refusal(_("The query is too much for the search server. Use fewer words."))
        if rejected.status == 401:
            cause = _("it refused the password in HRAMBA_SEARCH_URL or the key in HRAMBA_SEARCH_API_KEY")
        elif rejected.status == 403 and (denied := DENIED_ACTION.search(rejected.detail)):
            cause = _("its account lacks the permission %(action)s") % {"action": denied[1]}
        elif "CERTIFICATE_VERIFY_FAILED" in rejected.detail:
            cause = _("its certificate is not trusted; name its authority’s file in HRAMBA_SEARCH_CA")
        elif "refused" in rejected.detail and not rejected.status:
            cause = _("nothing answers there")
        else:
            cause = rejected.detail[:300]
        return Unavailable(
            _("Search is unavailable, because the server at %(address)s cannot be used: %(cause)s.")
            % {"address": self.server.origin, "cause": cause}
        )


def interrupted() -> Unavailable:
    return Unavailable(_("The index was rebuilt or its server restarted before all hits were read. Start again."))
