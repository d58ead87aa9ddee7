import pytest

from tests import warcs
from tests.search.pages import page

TEXT = "Nepremičnina je zemljišče s pripadajočimi sestavinami."


@pytest.mark.parametrize("crumbs", ["Domov</p><p>Zbirke</p><p>Nepremičnine", "Domov › Zbirke › Nepremičnine"])
def test_a_snippet_passes_over_the_breadcrumb_and_the_title(archive, crumbs):
    archive.add_records(page("a", f"{crumbs}</p><p>Nepremičnine</p><p>{TEXT}", title="Nepremičnine"))
    assert archive.search("nepremicnine").hits[0].snippet.text == TEXT
    assert archive.search("zbirka").hits[0].snippet.marks


def test_wrapped_lines_are_joined_and_a_heading_is_kept_apart(archive):
    lines = [
        "Poročilo",
        "Uvod",
        "Kataster vodi po zakonu o evidentiranju vsa leta",
        "Geodetska uprava in",
        "nihče drug.",
    ]
    archive.add_records(warcs.response("https://a.si/a.txt", "\n".join(lines), type="text/plain; charset=utf-8"))
    assert "vsa leta Geodetska uprava in nihče drug." in archive.search("kataster").hits[0].snippet.text
    assert "Uvod · Kataster" in archive.search("uvod").hits[0].snippet.text
