"""Test each part of the installation, and say how to mend it."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.db import DatabaseError
from django.utils.text import capfirst

from ingest.commands import HrambaCommand
from ingest.exceptions import Refusal
from ingest.preservation.verification import reverify_mended
from ingest.system_errors import explain_errors
from portal.home import prepare_home
from portal.operations.health import all_checks, run_checks


class Command(HrambaCommand):
    def handle(self, *, json: bool, **options: Any) -> None:
        with suppress(Refusal, DatabaseError):  # The checks name the cause.
            prepare_home()
            with explain_errors():
                reverify_mended()
        checks = run_checks(all_checks())
        if json:
            self.write_json({"checks": [asdict(check) for check in checks]})
        else:
            width = max(len(check.name) for check in checks)
            for check in checks:
                verdict = "ok" if check.ok else "note" if check.optional else "FAULT"
                self.stdout.write(f"{verdict:<6}{capfirst(check.name):<{width}}  {check.detail}")
        self.exit_if_failed(any(not (check.ok or check.optional) for check in checks))
