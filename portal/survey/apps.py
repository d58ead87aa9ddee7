from ingest.jobs.registry import HrambaAppConfig


class SurveyApp(HrambaAppConfig):
    name = "portal.survey"
    label = "portal_survey"
