"""Counts the rows that a piece of code makes the database read, for tests of cost.

Compare two counts, before and after the archive grew: `assert rows_read(show) <= 1.2 * before`.
Such a test needs the fixture `transactional_db`, since only committed tables can be vacuumed.
"""

from django.db import connection, transaction

STEPS_IN_A_ROW = 5
"""About as many instructions as SQLite runs for each row of a plain scan."""
TUPLES_READ = """
    SELECT COALESCE(SUM(pg_stat_get_xact_tuples_returned(oid)), 0) FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'i')
"""


def rows_read(action):
    """Call `action()`, and return the number of table rows and index entries that its statements read."""
    connection.ensure_connection()
    return _on_postgres(action) if connection.vendor == "postgresql" else _on_sqlite(action)


def _on_postgres(action):
    """Use the counters behind `EXPLAIN ANALYZE`'s rows. They also see writes, and need no second run."""
    # Dead versions of rows count as read, so without this a count would depend on earlier tests and on autovacuum.
    connection.cursor().execute(f"VACUUM (ANALYZE, INDEX_CLEANUP) {', '.join(connection.introspection.table_names())}")
    with transaction.atomic(), connection.cursor() as cursor:
        # A test's tables are so small that reading them whole would be the best plan, whatever indexes there are.
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_mergejoin = off")
        cursor.execute("SET LOCAL enable_hashjoin = off; SET LOCAL jit = off")
        cursor.execute(TUPLES_READ)
        before = cursor.fetchone()[0]
        action()
        cursor.execute(TUPLES_READ)
        return int(cursor.fetchone()[0] - before)


def _on_sqlite(action):
    database, rows = connection.connection, 0

    def step():
        nonlocal rows
        rows += 1

    def with_whole_counts(execute, sql, parameters, many, context):
        """SQLite counts a whole table in one instruction, which reads all of it."""
        nonlocal rows
        if sql.startswith("SELECT COUNT(*)") and " WHERE " not in sql and not parameters:
            rows += database.execute(sql).fetchone()[0]
        return execute(sql, parameters, many, context)

    database.set_progress_handler(step, STEPS_IN_A_ROW)
    try:
        with connection.execute_wrapper(with_whole_counts):
            action()
    finally:
        database.set_progress_handler(None, 0)
    return rows
