"""What the archive holds of the addresses that people paste."""

import re
from contextlib import suppress
from itertools import islice

from ingest.access import Policy
from ingest.archive.lookup import captures_of
from ingest.exceptions import Refusal
from search.query.addresses import readings_of
from search.query.tokeniser import QUOTES, cleaned

ADDRESS_IN_TEXT = re.compile(rf"(?=(https?://[^ <>{QUOTES}]+))", re.IGNORECASE)
"""It only looks ahead, so that it also finds the page's address inside a web archive's."""
MAX_ADDRESSES = 5


def held_address(address: str, policy: Policy) -> str | None:
    """Return the most literal reading of a pasted address that has captures."""
    return next(
        (url for url in readings_of(address) if captures_of(url, policy.about_url(url).captures()).exists()), None
    )


def held_address_in(text: str, policy: Policy) -> str | None:
    """Return the first address with captures in a text, such as a citation."""
    for match in islice(ADDRESS_IN_TEXT.finditer(cleaned(text)), MAX_ADDRESSES):
        with suppress(Refusal):
            if url := held_address(match[1], policy):
                return url
    return None
