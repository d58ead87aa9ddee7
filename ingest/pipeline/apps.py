from ingest.jobs.registry import HrambaAppConfig, JobKind


class PipelineApp(HrambaAppConfig):
    name = "ingest.pipeline"
    jobs = (
        JobKind("ingest", "ingest.pipeline.jobs.ingest"),
        JobKind("reanalyse", "ingest.pipeline.jobs.reanalyse", at_start=True),
    )
    checks = ("ingest.pipeline.health.check_analyser",)
