from ingest.jobs.kinds import Follower, JobKind, WorkingApp


class ClassifyApp(WorkingApp):
    default = True
    name = "classify"
    jobs = (
        JobKind("udc-train", "classify.training.train"),
        JobKind("udc-redraft", "classify.drafts.redraft_all"),
        JobKind("udc-propose", "classify.proposals.propose_all"),
    )
    followers = (Follower("udc", "classify.drafts.draft_classes", only_analysed=True, batch=200),)
    checks = ("classify.current.check_model",)
