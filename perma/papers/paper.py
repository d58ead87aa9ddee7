"""What is read from a paper: its date, and the addresses that it cites."""

import datetime
from dataclasses import dataclass
from pathlib import PurePath

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

MAX_PAPER = 50 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class CitedAddress:
    url: str
    """With its fragment."""
    alternatives: tuple[str, ...] = ()
    """Other readings of an address that print broke, in the order to try when `url` does not answer."""
    context: str = ""
    """The words around it."""
    found_as: str = ""
    """The `url` that was read from the paper, which `with_links` knows it by. It stays when the author corrects it."""
    printed: str = ""
    """The part of `context` that is the address, or the words that link to it."""
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Paper:
    date: datetime.date | None
    addresses: list[CitedAddress]
    extension: str = ""
    """`docx` or `odt` if the paper can be given back with its links, else empty."""

    def file_name(self, uploaded_as: str) -> str:
        """Return a name for the file that ends as its format does, whatever it was called."""
        return f"{PurePath(uploaded_as).stem}.{self.extension}"


def check_size(size: int) -> None:
    if size > MAX_PAPER:
        raise Refusal(_("A paper can have at most %(limit)d MiB.") % {"limit": MAX_PAPER >> 20})
