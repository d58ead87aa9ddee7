from ingest.jobs.registry import consumers, job_kinds
from portal.operations.labels import CONSUMER_TITLES, JOB_TITLES


def test_all_background_work_has_a_name_for_people():
    assert (set(JOB_TITLES), set(CONSUMER_TITLES)) == (set(job_kinds()), set(consumers()))
