"""Archive and describe the pages that a librarian's browser visits.

It runs an HTTP proxy, and records only the chosen hosts.
"""

import signal
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser
from django.db.models import Q
from django.utils.translation import gettext as _
from filelock import Timeout

from ingest.archive.collections import ensure_collection
from ingest.collect.proxy.server import ProxyOptions, folder, run_proxy
from ingest.collect.proxy.spool import Spool
from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.locks import daemon_lock
from ingest.listen_address import host_and_port
from ingest.pipeline.intake import IngestOptions
from ingest.warc.urls import site_of, typed_url


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("hosts", nargs="*", metavar="HOST", help="record this host and its subdomains")
        parser.add_argument("--user", help="the librarian whose private captures these are (default: the only one)")
        parser.add_argument("--collection", default="proxy", help="default: proxy")
        parser.add_argument("--bind", default="127.0.0.1:8080", metavar="[HOST:]PORT", help="default: 127.0.0.1:8080")

    def handle(self, *args: Any, **options: Any) -> None:
        typed = " ".join(options["hosts"]).replace(",", " ").split()
        if not typed:
            raise Refusal(_("Name the hosts to record, such as: hramba proxy rtvslo.si gov.si"))
        host, port = host_and_port(options["bind"])
        proxy = ProxyOptions(host, port, [site_of(typed_url(name.lstrip("*."))) for name in typed])
        owner, collection = _librarian(options["user"]), ensure_collection(options["collection"])
        ingest_options = IngestOptions(collection=collection.name, owner=owner.pk, interactive=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with daemon_lock(f"proxy-{owner.pk}", seconds=0):
                spool = Spool(folder() / "spool" / str(owner.pk), ingest_options)
                run_proxy(proxy, spool, lambda event: self._print_event(event, options["json"]))
        except Timeout:
            raise Refusal(_("A proxy is already running for %s.") % owner.username) from None

    def _print_event(self, event: dict[str, Any], as_json: bool) -> None:
        lines = {
            "listening": _("Set the browser’s HTTP and HTTPS proxy to %s. Ctrl+C stops it."),
            "certificate": _("For HTTPS, let that browser profile trust the authority in %s"),
            "password": _("The proxy asks for the user name hramba and the password %s"),
            "recorded": "%s",
            "captures": _("Captures archived: %s"),
        }
        if as_json:
            self.write_json(event)
        else:
            self.stdout.write("\n".join(lines[name] % value for name, value in event.items() if value))
        self.stdout.flush()


def _librarian(name: str | None) -> User:
    staff = User.objects.filter(Q(is_staff=True) | Q(is_superuser=True), is_active=True)
    found = list((staff.filter(username=name) if name else staff)[:2])
    if len(found) != 1:
        raise Refusal(_("The captures are private to a librarian. Give a librarian’s user name with --user."))
    return found[0]
