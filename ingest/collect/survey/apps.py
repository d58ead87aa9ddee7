from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer


class SurveyApp(HrambaAppConfig):
    name = "ingest.collect.survey"
    label = "harvest"
    jobs = (JobKind("harvest", "ingest.collect.survey.harvester.harvest_job"),)
    consumers = (
        OutboxConsumer("placeholders", "ingest.collect.survey.parked_pages.mark_placeholders", only_analysed=True),
    )
