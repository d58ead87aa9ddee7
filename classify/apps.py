from ingest.jobs.registry import HrambaAppConfig, JobKind, OutboxConsumer


class ClassifyApp(HrambaAppConfig):
    name = "classify"
    jobs = (
        JobKind("udc-train", "classify.udc.trainer.train"),
        JobKind("udc-redraft", "classify.udc.drafts.redraft_all"),
        JobKind("udc-propose", "classify.udc.proposals.propose_all"),
    )
    consumers = (OutboxConsumer("udc", "classify.udc.drafts.draft_classes", only_analysed=True, batch=200),)
    checks = ("classify.udc.current_classifier.check_model",)
