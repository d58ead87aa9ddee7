from datetime import timedelta

from ingest.jobs.kinds import Follower, JobKind, WorkingApp


class MetadataApp(WorkingApp):
    default = True
    name = "ingest.metadata"
    followers = (
        Follower("subjects", "ingest.metadata.completing.complete_drafts", only_analysed=True, batch=200),
        Follower("listings", "ingest.metadata.listings.follow"),
    )
    jobs = (
        JobKind("frequencies", "ingest.metadata.completing.renew_daily", every=timedelta(days=1)),
        JobKind("listings", "ingest.metadata.listings.relist_all"),
    )
