"""Serve the portal; with no broker set, also run the workers and the scheduler."""

import os
import runpy
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import get_resolver

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import cores
from ingest.start_up import importing
from portal import environment
from portal import settings as settings_module
from portal.accounts.first_staff import first_staff_path
from portal.operations.processes import serve


class Command(HrambaCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        port = environment.number("HRAMBA_PORT", environment.DEFAULT_PORT)
        parser.add_argument("--port", type=int, default=port, metavar="N", help="(default: %(default)s)")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument(
            "--workers", type=int, default=min(8, cores()), metavar="N", help="web processes (default: %(default)s)"
        )

    def handle(self, *, host: str, port: int, workers: int, json: bool, **options: Any) -> None:
        if workers < 1 or port < 1:
            raise Refusal("--port and --workers must be 1 or more.")
        _use_port(port)
        with importing():
            get_resolver().check()  # Imports every view, and so most of the code, once for all the processes.
        serve(host, port, workers, partial(self._announce, port, json))

    def _announce(self, port: int, json: bool) -> None:
        address = settings.HRAMBA_BASE_URL if environment.text("HRAMBA_BASE_URL") else f"http://127.0.0.1:{port}"
        first = first_staff_path()
        if json:
            self.write_json({"address": address, "first_staff": first and f"{address}{first}"})
        else:
            self.stdout.write(f"\nHramba is at {address}/")
            if first:
                self.stdout.write(f"Make the first staff account with this one-time link: {address}{first}")
            else:
                self.stdout.write(f"Sign in at {address}/sign-in")
            self.stdout.write("Ctrl-C stops it.\n\n")
        self.stdout.flush()


def _use_port(port: int) -> None:
    """Read Hramba's settings again, because the default addresses name the port."""
    os.environ["HRAMBA_PORT"] = str(port)
    for name, value in runpy.run_path(settings_module.__file__).items():
        if name.startswith("HRAMBA_"):
            setattr(settings, name, value)
