"""Messages for disk and database errors that say what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError
from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable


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
    if isinstance(error, OperationalError | InterfaceError) and ("connection" in text or "is locked" in text):
        return _("The database does not answer: %(cause)s") % {"cause": text.splitlines()[0]}
    return None
