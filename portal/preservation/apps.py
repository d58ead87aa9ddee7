from ingest.jobs.registry import HrambaAppConfig, JobKind


class PreservationPagesApp(HrambaAppConfig):
    name = "portal.preservation"
    label = "portal_preservation"
    jobs = (JobKind("convert", "perma.replay.pdf_printer.convert_job", short=True),)
