import json
import random

import pytest

from tests import needs, warcs
from tests.installations import wait_for

SCRIPT = """
import json, random, time
from concurrent.futures import ThreadPoolExecutor
from django.db import connection, transaction
from ingest.access import Policy
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.documents import mark_changed
from ingest.archive.models import Capture
from ingest.summaries import locks, recounts
from ingest.summaries.models import PageShare, SiteSummary, Tally, Total, WaitingDelta
from ingest.summaries.visible_counts import VisibleCounts
from pathlib import Path

def rows():
    return [
        sorted(model.objects.values_list(*(field.name for field in model._meta.fields if field.name != "id")))
        for model in (PageShare, Tally, SiteSummary, Total)
    ]

recounts.PAGES_IN_A_STEP, chance, rules = 40, random.Random(1), []
Path("begun").touch()
while not Path("ended").exists():
    rules.append(add_rule("prefix", f"s{chance.randrange(2)}.si/{chance.randrange(1, 10)}*", "hide"))
    if len(rules) > 2:
        remove_rule(rules.pop(0))
    VisibleCounts(Policy.load()).figures()
    time.sleep(0.1)

def backdate():
    with transaction.atomic():
        connection.cursor().execute("SET LOCAL lock_timeout = '20s'")
        capture = Capture.objects.earliest("time")
        Capture.objects.filter(id=capture.id).update(time=capture.time.replace(year=1999))
        mark_changed([capture.document_id])

with transaction.atomic(), ThreadPoolExecutor(1) as other:
    locks.take_sums()
    other.submit(backdate).result()
waited = WaitingDelta.objects.count()
recounts.finish_recounts()
kept = rows()
recounts.recount_archive()
print(json.dumps([waited, kept == rows(), Capture.objects.count()]))
"""


@pytest.mark.cluster
def test_writers_of_the_same_pages_neither_wait_for_the_sums_nor_miscount(new_installation):
    installation = new_installation("empty")
    installation.use_postgres(needs.service("postgres"))
    records = [
        warcs.response(f"https://s{number % 2}.si/{number % 200}", "<p>Stran</p>", time=str(2010 + number % 7))
        for number in range(600)
    ]
    changer = installation.start("shell", "--no-imports", "-c", SCRIPT)
    wait_for((installation.folder / "begun").exists)
    ingests, taken = [], set()
    for seed in range(3):
        taken.update(sample := random.Random(seed).sample(records, 450))
        path = warcs.write(installation.folder / f"{seed}.warc.gz", *sample)
        ingests.append(installation.start("ingest", path, "--collection", f"c{seed}", "--workers", 1))
    for ingest in ingests:
        assert ingest.wait(200) == 0, ingest.log.read_text()
    (installation.folder / "ended").touch()
    assert changer.wait(200) == 0, changer.log.read_text()
    waited, is_exact, captures = json.loads(changer.log.read_text().splitlines()[-1])
    assert waited and is_exact and captures == len(taken)
