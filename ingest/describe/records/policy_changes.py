"""The following of the public's access policy: each change is announced for just the resources that it covers.

Nothing tells the outbox that an embargo has ended, so changes are found by comparing the policy with the last one seen.
"""

import time

from django.db import transaction

from ingest.access import PUBLIC, Policy
from ingest.access.changes import changes_between, policy_state
from ingest.archive.record_changes import announce_records
from ingest.describe.records.models import FollowedPolicy, ResourceScan
from ingest.describe.records.resource_scans import next_batch, scans_for, whole_archive
from ingest.jobs.runner import RunningJob, enqueue_once

JOB = "listings"
SECONDS_FOR_A_JOB = 10


def followed_policy() -> Policy:
    """Return the public's policy, after storing scans for whatever has changed in it.

    Whoever publishes records must get the policy here. Otherwise a rule that is lifted and soon put back would
    look like no change, and what was published meanwhile would stay.
    """
    policy = Policy.load(PUBLIC)
    if FollowedPolicy.objects.filter(id=1, version=policy.version).exists():
        return policy
    with transaction.atomic():
        followed, is_first = FollowedPolicy.objects.select_for_update().get_or_create(id=1)
        policy = Policy.load(PUBLIC)  # Again under the lock, so that an older policy never replaces a newer one.
        if followed.version != policy.version:
            state = policy_state(policy)
            changes = [] if is_first else changes_between(followed.state, state)  # Nothing is published before that.
            if ResourceScan.objects.bulk_create(scans_for(changes), batch_size=500):
                enqueue_once(JOB)
            followed.version, followed.state = policy.version, state
            followed.save()
    return policy


@transaction.atomic
def scan_whole_archive() -> None:
    """Have every resource announced, in the background."""
    whole_archive().save()
    enqueue_once(JOB)


def announce_policy_changes(seconds: float = SECONDS_FOR_A_JOB) -> bool:
    """Announce what the policy's changes cover, for about `seconds` at most, and return whether that was all."""
    followed_policy()
    deadline = time.monotonic() + seconds
    while ResourceScan.objects.exists():
        if time.monotonic() > deadline or not _announce_batch():
            return False
    return True


def follow_policy(job: RunningJob) -> None:
    """Announce the policy's changes. A long scan goes on in another job, so that other short work gets its turn."""
    if not announce_policy_changes():
        enqueue_once(JOB)


@transaction.atomic
def _announce_batch() -> bool:
    """Announce one batch, of a change that closes if there is one. Return False if others have just done the last."""
    scan = ResourceScan.objects.select_for_update().order_by("-urgent", "id").first()
    if scan is None:
        return False
    resource_ids, scan.position = next_batch(scan)
    announce_records(resource_ids, interactive=scan.urgent)
    if scan.position:
        scan.save(update_fields=["position"])
    else:
        scan.delete()
    return True
