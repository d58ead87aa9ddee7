import json
from dataclasses import replace
from datetime import date

import pytest

from perma.citations.exports import EXPORTS, bibtex, ris, robust_link
from perma.citations.styles import citations
from perma.citations.works import AuthorName, CitedWork, read_name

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


def texts(work, language):
    return [citation.text.replace(URL, "URL").replace(LINK, "LINK") for citation in citations(work, language)]


def test_the_four_styles_in_english():
    assert texts(WORK, "en") == [
        "Novak, A. M., & Kos, Č. (2020, March 5). Lutke v mestu. Mestni list. URL "
        "(archived September 17, 2024, at LINK)",
        "Novak, Ana Marija, and Črt Kos. “Lutke v mestu.” Mestni list. March 5, 2020. URL. "
        "Archived September 17, 2024, at LINK.",
        "Novak, Ana Marija, and Črt Kos. “Lutke v mestu.” Mestni list, 5 Mar. 2020, URL. Hramba, 17 Sept. 2024, LINK.",
        "NOVAK, Ana Marija and KOS, Črt. Lutke v mestu [online]. Mestni list, 2020-03-05. Available from: URL. "
        "Archived copy: LINK [viewed 2024-09-17].",
    ]


def test_the_four_styles_in_slovene():
    assert texts(WORK, "sl") == [
        "Novak, A. M. in Kos, Č. (5. 3. 2020). Lutke v mestu. Mestni list. URL (arhivirano 17. 9. 2024 na LINK)",
        "Novak, Ana Marija, in Črt Kos. »Lutke v mestu«. Mestni list. 5. marec 2020. URL. "
        "Arhivirano 17. septembra 2024 na LINK.",
        "Novak, Ana Marija, in Črt Kos. »Lutke v mestu«. Mestni list, 5. marec 2020, URL. "
        "Hramba, 17. september 2024, LINK.",
        "NOVAK, Ana Marija in KOS, Črt. Lutke v mestu [na spletu]. Mestni list, 5. 3. 2020. Dostopno na: URL. "
        "Arhivirana kopija: LINK [citirano 17. 9. 2024].",
    ]


def test_without_author_or_date_the_title_leads_and_keeps_its_own_stop():
    apa, chicago, mla, iso = texts(replace(WORK, authors=(), issued=(), title="Kdo je tam?"), "en")
    assert apa.startswith("Kdo je tam? (n.d.). Mestni list. URL")
    assert chicago.startswith("“Kdo je tam?” Mestni list. URL.")
    assert mla.startswith("“Kdo je tam?” Mestni list, URL.")
    assert iso.startswith("Kdo je tam? [online]. Mestni list. Available")


def test_a_site_that_is_its_own_author_is_named_once():
    apa, chicago, mla, _iso = texts(replace(WORK, authors=(AuthorName("Mestni list"),), issued=(2020,)), "en")
    assert apa.startswith("Mestni list. (2020). Lutke v mestu. URL")
    assert chicago.count("Mestni list") == mla.count("Mestni list") == 1


@pytest.mark.parametrize(
    ("text", "language", "name"),
    [
        ("Ana Novak", "sl", AuthorName("Novak", "Ana")),
        ("dr. Ana Kos Novak", "sl", AuthorName("Kos Novak", "Ana")),
        ("Mary Ann Evans", "en", AuthorName("Evans", "Mary Ann")),
        ("Novak, Ana", "sl", AuthorName("Novak", "Ana")),
        ("Kos Novak, A. M.", "sl", AuthorName("Kos Novak", "A. M.")),
        ("van Dijk, Jan Willem", "en", AuthorName("van Dijk", "Jan Willem")),
        ("Jan van Dijk", "en", AuthorName("van Dijk", "Jan")),
        *(
            (whole, "sl", AuthorName(whole))
            for whole in ("Ministrstvo za kulturo", "Občina Bled", "STA", "M. K.", "RTV Koper", "Ana Novak, Bor Kos")
        ),
    ],
)
def test_only_a_persons_name_is_inverted(text, language, name):
    assert read_name(text, language) == name


def test_markup_and_tex_in_a_title_stay_text():
    work = replace(WORK, title='<b>50% & "več"} \\input{x} $a_b', url=f'{URL}?a="b"&c={{')
    assert "<i>&lt;b&gt;50% &amp;" in citations(work, "en")[0].html
    entry = bibtex(work)
    assert r"50\% \& " in entry and "\\input" not in entry and entry.count("{") == entry.count("}")
    assert "<b>" not in robust_link(work) and robust_link(work).count('"') == 8


def test_reference_managers_get_the_permanent_link_and_the_original():
    assert "  author = {Novak, Ana Marija and Kos, Črt},\n" in bibtex(WORK)
    assert ris(WORK).splitlines()[:3] == ["TY  - ELEC", "TI  - Lutke v mestu", "AU  - Novak, Ana Marija"]
    assert json.loads(EXPORTS["json"].write(WORK))[0]["issued"] == {"date-parts": [[2020, 3, 5]]}
    assert all(URL in text and LINK in text for text in (export.write(WORK) for export in EXPORTS.values()))
    assert f'data-originalurl="{URL}" data-versiondate="2024-09-17" data-versionurl="{LINK}"' in robust_link(WORK)


def test_a_front_page_titled_by_its_site_names_the_site_once():
    for language in ("sl", "en"):
        apa, chicago, _mla, _iso = texts(replace(WORK, title=WORK.site), language)
        assert apa.count(WORK.site) == chicago.count(WORK.site) == 1
