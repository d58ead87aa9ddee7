"""Messages for disk and database errors that say what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError
from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable


@contextmanager
def explained() -> Iterator[None]:
    """Raise a known disk or database error as `Unavailable`."""
    try:
        yield
    except (OSError, DatabaseError, InterfaceError) as error:
        if message := explanation(error):
            raise Unavailable(message) from error
        raise


def explanation(error: BaseException) -> str | None:
    text, home = str(error).strip(), settings.HRAMBA_HOME
    number = error.errno if isinstance(error, OSError) else None
    in_home = isinstance(error, OSError) and str(error.filename).startswith(str(home))
    in_database = isinstance(error, DatabaseError | InterfaceError)
    if number in (errno.ENOSPC, errno.EDQUOT) or (in_database and ("disk is full" in text or "No space left" in text)):
        return _("The disk of %(home)s is full. Free some space and try again: nothing is lost.") % {"home": home}
    if (in_home and number in (errno.EROFS, errno.EACCES, errno.EPERM)) or (
        in_database and ("readonly database" in text or "unable to open database" in text)
    ):
        return _("The home %(home)s cannot be written to. Mend its permissions or its mount, and try again.") % {
            "home": home
        }
    if in_database and "disk I/O error" in text:
        return _("The database in %(home)s cannot be written. See whether the disk is full, and try again.") % {
            "home": home
        }
    if in_database and ("malformed" in text or "not a database" in text):
        return _("The database is damaged (%(cause)s). Restore a backup with “hramba restore --replace”.") % {
            "cause": text
        }
    if isinstance(error, OperationalError | InterfaceError) and ("connection" in text or "is locked" in text):
        return _("The database does not answer: %(cause)s") % {"cause": text.splitlines()[0]}
    return None
