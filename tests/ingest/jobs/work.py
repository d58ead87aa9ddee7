"""Jobs and outbox consumers for the tests."""

import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.locks import lock
from ingest.jobs.registry import JobKind, OutboxConsumer

JOBS = (
    JobKind("count", f"{__name__}.count"),
    JobKind("urgent", f"{__name__}.count", interactive=True),
    JobKind("short", f"{__name__}.count", short=True),
    JobKind("hourly", f"{__name__}.count", every=timedelta(hours=1)),
    JobKind("crawl", f"{__name__}.crawl"),
)
CONSUMERS = (
    OutboxConsumer("test", f"{__name__}.consume", batch=3),
    OutboxConsumer("large", f"{__name__}.consume", batch=50),
    OutboxConsumer("single", f"{__name__}.consume", batch=3, has_one_writer=lambda: True),
)

seen = []


def count(job, to=3, trouble=None):
    job.report(1, to, "counting")
    if trouble == "result":
        return {"counted": range(to)}
    if trouble:
        raise {"refusal": Refusal, "outage": Unavailable, "bug": KeyError}[trouble]("It went wrong.")
    return {"counted": to}


def crawl(job, until):
    """Hold a lock and use the database until the home has a file of that name."""
    with lock(until):
        while not Path(settings.HRAMBA_HOME, until).exists():
            job.row.exists()
            time.sleep(0.05)


def consume(document_ids):
    """A key that begins with `until-` holds up its batch until the home has a file of that name."""
    if "poison" in document_ids:
        raise KeyError("poison")
    seen.append(document_ids)
    with Path(settings.HRAMBA_HOME, "consumed").open("a") as log:
        log.writelines(f"{key}\n" for key in document_ids)
    while any(key.startswith("until-") and not Path(settings.HRAMBA_HOME, key).exists() for key in document_ids):
        time.sleep(0.05)
