from ingest.jobs.kinds import Follower, JobKind, WorkingApp


class HarvestApp(WorkingApp):
    default = True
    name = "ingest.web.harvest"
    jobs = (JobKind("harvest", "ingest.web.harvest.harvesting.run_harvest"),)
    followers = (Follower("placeholders", "ingest.web.harvest.marking.mark_worded", only_analysed=True),)
