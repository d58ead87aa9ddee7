"""Messages for disk and database errors that say what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError
from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable

PASSING_STATES = ("08", "57P", "53300", "40P01")
"""PostgreSQL's codes for a broken connection, a shutdown, too many connections and a deadlock."""


@contextmanager
def explain_errors() -> Iterator[None]:
    """Raise a known disk or database error as `Unavailable`."""
    try:
        yield
    except (OSError, DatabaseError, InterfaceError) as error:
        if message := explanation(error):
            raise Unavailable(message) from error
        raise


def explanation(error: BaseException) -> str | None:
    text, home = str(error).strip(), settings.HRAMBA_HOME
    values = {"home": home, "cause": text}
    number = error.errno if isinstance(error, OSError) else None
    in_home = isinstance(error, OSError) and str(error.filename).startswith(str(home))
    from_database = text if isinstance(error, DatabaseError | InterfaceError) else ""
    if number in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in from_database or "No space left" in from_database:
        return _("The disk of %(home)s is full. Free some space and try again: nothing is lost.") % values
    is_denied = in_home and number in (errno.EROFS, errno.EACCES, errno.EPERM)
    if is_denied or "readonly database" in from_database or "unable to open database" in from_database:
        return _("The home %(home)s cannot be written to. Mend its permissions or its mount, and try again.") % values
    if "disk I/O error" in from_database:
        return _("The database in %(home)s cannot be written. See whether the disk is full, and try again.") % values
    if "malformed" in from_database or "not a database" in from_database:
        return _("The database is damaged (%(cause)s). Restore a backup with “hramba restore --replace”.") % values
    if is_database_away(error):
        return _("The database does not answer: %(cause)s") % {"cause": text.partition("\n")[0]}
    return None


def is_database_away(error: BaseException) -> bool:
    """Tell whether the database is stopped, starting, out of reach or too busy, so that a later try may succeed."""
    if not isinstance(error, OperationalError | InterfaceError):
        return False
    # Only psycopg's errors have a state, and it is None if the connection broke.
    state = getattr(error.__cause__, "sqlstate", "")
    if state is None and isinstance(error, OperationalError):
        return True
    return (state or "").startswith(PASSING_STATES) or "connection" in str(error) or "is locked" in str(error)
