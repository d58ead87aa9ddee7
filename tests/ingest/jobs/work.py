"""Jobs and an outbox consumer for the tests."""

from ingest.exceptions import Refusal, Unavailable

seen = []


def count(job, to=3, trouble=None):
    job.report(1, to, "counting")
    if trouble:
        raise {"refusal": Refusal, "outage": Unavailable, "bug": KeyError}[trouble]("It went wrong.")
    return {"counted": to}


def consume(document_ids):
    if "poison" in document_ids:
        raise KeyError("poison")
    seen.append(document_ids)
