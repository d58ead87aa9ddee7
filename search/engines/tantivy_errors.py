"""Tantivy's errors, which are all ValueErrors or panics, told apart by their text."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable
from search.engines.interface import IndexLost

DAMAGE = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EINVAL)
"""The system's errors that a missing or cut file gives. Any other, such as too many open files, passes."""


@contextmanager
def translated_errors() -> Iterator[None]:
    """Raise `Unavailable` for a busy index, `OSError` for the system's troubles, and `IndexLost` for damage."""
    try:
        yield
    except BaseException as error:
        if not (isinstance(error, ValueError) or type(error).__name__ == "PanicException"):
            raise
        if "LockBusy" in str(error):
            raise Unavailable(_("Another process is writing to the search index. Try again in a moment.")) from error
        found = re.search(r"os error ([0-9]+)|code: ([0-9]+)", str(error))
        if found and (number := int(found[1] or found[2])) not in DAMAGE:
            raise OSError(number, os.strerror(number), settings.HRAMBA_HOME / "index") from error
        raise IndexLost(" ".join(str(error).split())[:120]) from error
