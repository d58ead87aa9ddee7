from ingest.archive.models import LogEntry
from tests.row_counts import rows_read


def test_a_walk_is_told_from_a_lookup(transactional_db):
    last = LogEntry.objects.bulk_create([LogEntry(action="added", details={}) for _ in range(1000)])[-1]
    assert rows_read(LogEntry.objects.count) >= 1000
    assert rows_read(LogEntry.objects.filter(action="removed").exists) >= 500
    assert rows_read(lambda: LogEntry.objects.get(id=last.id)) < 10
