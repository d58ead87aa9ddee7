from ingest.jobs.kinds import WorkingApp


class SurveyApp(WorkingApp):
    default = True
    name = "portal.survey"
    label = "portal_survey"
