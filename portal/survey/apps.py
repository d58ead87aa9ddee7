from ingest.jobs.registry import HrambaAppConfig


class SurveyApp(HrambaAppConfig):
    default = True
    name = "portal.survey"
    label = "portal_survey"
