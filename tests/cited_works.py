"""A work to cite, for the tests of styles and exports."""

from datetime import date

from ingest.metadata.names.parser import AuthorName
from perma.citations.works import CitedWork

URL, LINK = "https://list.example/lutke", "https://arhiv.example/p/7K3M-Q9XA"
WORK = CitedWork(
    code="7K3M-Q9XA",
    title="Lutke v mestu",
    authors=(AuthorName("Novak", "Ana Marija"), AuthorName("Kos", "Črt")),
    site="Mestni list",
    issued=(2020, 3, 5),
    language="sl",
    url=URL,
    captured=date(2024, 9, 17),
    archive="Hramba",
    link=LINK,
)


def short(citation):
    return citation.text.replace(URL, "URL").replace(LINK, "LINK")
