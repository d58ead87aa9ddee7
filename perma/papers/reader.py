"""Reading a paper or a list, of any format."""

from perma.papers.paper import CitedAddress, Paper
from perma.snapshots.cited_urls import addresses_in_paper


def read_paper(body: bytes) -> Paper:
    """Return a paper's date and addresses. Run it in a supervised process."""
    return Paper(None, [CitedAddress(url, found_as=url) for url in addresses_in_paper(body)])
