"""A crash test run inside an installation: it kills a snapshot at each step in turn and checks what is left."""

import json
import os
import signal
from itertools import count

from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from ingest.access import Policy, viewer_for
from ingest.archive.models import ArchiveFile
from ingest.archive.payloads import open_payload
from ingest.jobs import runner
from ingest.jobs.models import Job
from perma.links.lookup import frozen_captures
from perma.links.reconcile import reconcile
from perma.models import Link
from perma.snapshots import capture as _capture  # noqa: F401 (Imported once here, and not by each child.)
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot


def sweep(url):
    """Kill a snapshot at each database write and each fsync in turn, and print the faults found as JSON."""
    author, codes, kills = User.objects.create_user("author", is_staff=True), [], 0
    for step in count(1):
        connection.close()
        reading, writing = os.pipe()
        if not (child := os.fork()):
            _snapshot_until(step, SnapshotOrder(url, author, private=True), writing)
        os.close(writing)
        status = os.waitpid(child, 0)[1]
        codes += os.read(reading, 100).decode().split()
        os.close(reading)
        _restart()
        if not os.WIFSIGNALED(status):
            assert status == 0, "the snapshot that nothing disturbed has failed"
            break
        kills += 1
    faults = [code for code in codes if not _resolves(code, author)]
    faults += [f"public: {capture.id}" for capture in Policy.load().captures()]
    if ArchiveFile.objects.filter(complete=True).count() != Link.objects.filter(state="done").count():
        faults.append("files and links differ in number")
    print(json.dumps({"kills": kills, "codes": len(codes), "faults": faults}))


def _snapshot_until(step, order, pipe):
    steps, fsync = count(1), os.fsync

    def tick():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def before_writes(execute, sql, *rest):
        if not sql.startswith("SELECT"):
            tick()
        return execute(sql, *rest)

    os.fsync = lambda descriptor: (tick(), fsync(descriptor))
    try:
        with connection.execute_wrapper(before_writes):
            os.write(pipe, order_snapshot(order).code.encode())
            fault = runner.run(runner.claim("interactive"))
        os._exit(1 if fault else 0)
    finally:
        os._exit(1)


def _restart():
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.WAITING, due_at=timezone.now())
    reconcile()
    while job := runner.claim("interactive"):
        runner.run(job)


def _resolves(code, author):
    found = frozen_captures(code, Policy.load(viewer_for(author)))
    return bool(
        found and open_payload(found[0]).read(100) and found[1].count() == Link.objects.get(code=code).frozen.count()
    )
