from ingest.jobs.kinds import followers, job_kinds
from portal.operations.wording import FOLLOWER_TITLES, JOB_TITLES


def test_all_background_work_has_a_name_for_people():
    assert (set(JOB_TITLES), set(FOLLOWER_TITLES)) == (set(job_kinds()), set(followers()))
