from ingest.jobs.kinds import Follower, JobKind, WorkingApp


class SearchApp(WorkingApp):
    default = True
    name = "search"
    followers = (Follower("index", "search.following.follow", batch=1000),)
    jobs = (JobKind("reindex", "search.rebuilding.reindex_job"),)
    checks = ("search.health.check_index",)
