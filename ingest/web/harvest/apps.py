from ingest.jobs.kinds import Follower, JobKind, WorkingApp


class HarvestApp(WorkingApp):
    default = True
    name = "ingest.web.harvest"
    jobs = (JobKind("harvest", "ingest.web.harvest.harvesting.harvest_job"),)
    followers = (Follower("placeholders", "ingest.web.harvest.marking.mark_worded", only_analysed=True),)
