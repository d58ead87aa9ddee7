"""What a page or a routine job reads of the database does not grow with the archive."""

from django.core.cache import cache
from django.db import connection

from ingest.access import Policy
from ingest.access.rules import add_rule, remove_rule
from ingest.archive.models import Capture
from ingest.jobs.runner import run_now
from ingest.summaries.recounts import finish_recounts
from ingest.summaries.site_lookup import page_samples
from ingest.summaries.visible_counts import VisibleCounts
from search.studies.corpus import Corpus
from tests import warcs
from tests.grown_archive import LARGEST_SITE, MUCH_CAPTURED, grow_to
from tests.row_counts import rows_read

PATHS = (
    "/", "/collections", "/collections/main", "/api/v1/sites?limit=3", "/api/v1/collections", "/survey",
    f"/web/*/{MUCH_CAPTURED}", "/operations", "/metrics", "/healthz", "/preservation", "/review", "/udc",
    "/api/v1/records?limit=3&kind=site", "/v1/public/archives", "/oai?verb=Identify",
)  # fmt: skip
JOBS = ("recover", "purge", "reconcile", "recount", "verify", "reanalyse")


def test_the_rows_read_stay_level(transactional_db, archive, client, administrator):
    archive.add_records(*(warcs.response(f"https://a{at % 2}.example/{at}", f"<p>Stran {at}</p>") for at in range(4)))
    client.force_login(administrator)
    client.post("/review/add", {"addresses": Capture.objects.earliest("url").url})
    add_rule("url", "https://a0.example/2", "hide")
    archive.catch_up()

    def get(path):
        assert client.get(path).status_code == 200, path

    def change_a_rule():
        rule = add_rule("domain", "a1.example", "hide")
        finish_recounts()
        remove_rule(rule)
        finish_recounts()

    actions = {path: lambda path=path: get(path) for path in PATHS}
    if connection.vendor == "sqlite":  # PostgreSQL hashes a table that fits in its working memory, as a test's does.
        actions["records"] = lambda: get("/api/v1/records?limit=3")
    actions |= {kind: lambda kind=kind: run_now(kind) for kind in JOBS} | {"a rule": change_a_rule}
    actions["a site's figures"] = lambda: VisibleCounts(Policy.load()).figures(site=LARGEST_SITE)
    actions["a site's sample"] = lambda: page_samples([LARGEST_SITE], 5)
    actions["an unknown host"] = lambda: Corpus(Policy.load()).query_for("nobena.si")
    actions["a small host"] = lambda: Corpus(Policy.load()).query_for("a0.example")
    reads = []
    for pages in (160, 640):
        grow_to(pages)
        cache.clear()
        reads.append({name: rows_read(action) for name, action in actions.items()})
    # A walk reads 480 rows more.
    grown = {name: (rows, reads[1][name]) for name, rows in reads[0].items() if reads[1][name] > 1.25 * rows + 120}
    assert grown == {}
