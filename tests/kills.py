"""Kills a command at a seeded random moment, starts again, and compares the archive with an undisturbed one."""

import json
import random
import re
import shutil
import subprocess
import time

from benchmarks import corpus
from tests.sites import Site

KINDS = ("ingest", "snapshot", "reindex", "training")
PAGES = 600
PROLOGUE = """
import io, json
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from classify.models import Training
from ingest.access import Policy
from ingest.archive.models import ArchiveFile, Capture, CaptureCopy, Document, Membership
from ingest.archive.payloads import open_payload
from ingest.jobs import outbox, runner, scheduler
from ingest.jobs.models import Job
from ingest.summaries import totals
from perma.models import Link
from search.results.searcher import all_hits
from search.models import Index

def output(*arguments):
    call_command(*arguments, stdout=(stream := io.StringIO()), stderr=io.StringIO())
    return stream.getvalue()

client = Client(HTTP_HOST="localhost")
unresolved = [code for code in {shown} if "lipa" not in client.get(f"/frozen/{{code}}/page", follow=True).text]
"""
RESTART = """
Job.objects.update(due_at=timezone.now())
scheduler.requeue_expired_jobs()
scheduler.run_startup_jobs()
while job := runner.claim("interactive") or runner.claim("bulk"):
    runner.run(job)
if {again}:
    output(*{again})
outbox.drain("index")
"""
STATE = """
crawled = Capture.objects.filter(url__contains=".example/")
print(json.dumps({{
    "unresolved": unresolved,
    "failed": list(Job.objects.filter(state="failed").values_list("kind", "error")),
    "captures": sorted(crawled.values_list("id", "sha256", "document_id", "memberships__collection__name")),
    "files": sorted(ArchiveFile.objects.filter(name__startswith="made").values_list("sha256", "complete")),
    "copies": CaptureCopy.objects.count(),
    "damaged": json.loads(output("verify", "--json"))["damaged"],
    "links": sorted(set(Link.objects.values_list("url", "state"))),
    "hits": [sorted(hit.url for hit in all_hits(query, Policy.load())) for query in ("stran OR lipa", {word!r})],
    "miscounted": [
        totals.document_count() - Document.objects.count(),
        sum(totals.captures_by_type().values()) - Capture.objects.count(),
    ],
    "sites": [row for row in client.get("/api/v1/sites?limit=500").json()["items"] if row["site"].endswith(".example")],
    "indexes": Index.objects.count(),
    "model": list(Training.objects.exclude(file="").order_by("-id").values_list("examples", "score")[:1]),
}}))
"""


def state_of(installation, shown, first=""):
    """Give what must not differ from an undisturbed run, after the code `first`. `shown` are the links given out."""
    around = (code.format(shown=shown, word=corpus.WORDS[50] + "o") for code in (PROLOGUE, STATE))
    return json.loads(installation.python(first.join(around)))


def add_pages_to_cite(site):
    return [site.add(f"/{at}", f"<title>{at}</title><p>Cveti lipa.</p>") for at in range(2)]


def import_labelled_records(installation):
    chance, classes = random.Random(0), ["61", "638.1", "796", "94"]
    records = (
        {"id": at, "lang": "sl", "title": "", "udc": [classes[at % 4]]}
        | {"text": " ".join(chance.choices(corpus.WORDS[at % 4 * 30 :][:50], k=12))}
        for at in range(200)
    )
    (path := installation.folder / "records.jsonl").write_text("\n".join(map(json.dumps, records)))
    installation.run("udc", "import", path)


class Trial:
    """One kind of work in one installation, whose home is put back before each kill."""

    def __init__(self, kind, installation):
        self.installation, self.site, self.before = installation, Site(), installation.folder / "before"
        self.command = self._prepare(kind, installation.folder)
        shutil.copytree(installation.home, self.before)
        self.start_up = self._timed("rule", "list")
        self.duration = self._timed(*self.command)
        self.undisturbed = self._restart(shown=[], again=None)

    def kill_once(self, chance):
        """Gives the archive's state after the restart."""
        while True:
            shutil.rmtree(self.installation.home)
            shutil.copytree(self.before, self.installation.home)
            process = self.installation.start(*self.command)
            moment = chance.uniform(min(self.start_up, self.duration / 2), self.duration)
            try:
                process.wait(moment)
            except subprocess.TimeoutExpired:
                self.installation.kill(process)
                return self._restart(re.findall(r"/p/(\w{4}-\w{4})", process.log.read_text()), self.command)
            self.duration = moment  # It ended first, so the machine is quicker now.

    def _prepare(self, kind, folder):
        if kind == "snapshot":
            return ["snapshot", *add_pages_to_cite(self.site)]
        if kind == "training":
            import_labelled_records(self.installation)
            return ["udc", "train"]
        ingest = ["ingest", str(corpus.write_pages(folder / "made.warc.gz", PAGES)), "--workers", "1"]
        if kind == "ingest":
            return ingest
        self.installation.run(*ingest)
        return ["reindex"]

    def _timed(self, *command):
        start = time.monotonic()
        self.installation.run(*command)
        return time.monotonic() - start

    def _restart(self, shown, again):
        return state_of(self.installation, shown, RESTART.format(again=again))
