from django.conf import settings

from ingest.jobs.kinds import Follower, JobKind, WorkingApp


class ExtractionApp(WorkingApp):
    default = True
    name = "ingest.extraction"
    jobs = (JobKind("redraft", "ingest.extraction.redrafting.redraft"),)
    followers = (
        Follower("templates", "ingest.extraction.findings.extract_documents", only_analysed=True, batch=100),
        Follower("rdf", None, batch=200),
    )
    checks = ("ingest.extraction.store.client.check", "ingest.extraction.proxy.running.check")
    daemons = () if settings.HRAMBA_RDF_URL else ("rdf",)
