import json
from dataclasses import replace

import pytest
from django.utils import timezone

from ingest.metadata.names.parser import AuthorName, body
from ingest.metadata.statements import Element, Source, Statement
from perma.citations.exports import EXPORTS, bibtex, ris, robust_link
from perma.citations.styles import bibliography, citations
from perma.citations.works import Correction, work_of, works_of
from perma.models import Link
from tests.cited_works import LINK, URL, WORK, short


def texts(work, language):
    return list(map(short, citations(work, language)))


def test_the_four_styles_in_english():
    assert texts(WORK, "en") == [
        "Novak, A. M., & Kos, Č. (2020, March 5). Lutke v mestu. Mestni list. URL "
        "(archived September 17, 2024, at LINK)",
        "Novak, Ana Marija, and Črt Kos. “Lutke v mestu.” Mestni list, March 5, 2020. URL. "
        "Archived September 17, 2024, at LINK.",
        "Novak, Ana Marija, and Črt Kos. “Lutke v mestu.” Mestni list, 5 Mar. 2020, URL. Hramba, 17 Sept. 2024, LINK.",
        "NOVAK, Ana Marija and KOS, Črt. Lutke v mestu [online]. Mestni list, 2020-03-05. Available from: URL. "
        "Archived copy: LINK [viewed 2024-09-17].",
    ]


def test_the_four_styles_in_slovene():
    assert texts(WORK, "sl") == [
        "Novak, A. M. in Kos, Č. (5. 3. 2020). Lutke v mestu. Mestni list. URL (arhivirano 17. 9. 2024 na LINK)",
        "Novak, Ana Marija, in Črt Kos. »Lutke v mestu«. Mestni list, 5. marec 2020. URL. "
        "Arhivirano 17. septembra 2024 na LINK.",
        "Novak, Ana Marija, in Črt Kos. »Lutke v mestu«. Mestni list, 5. marec 2020, URL. "
        "Hramba, 17. september 2024, LINK.",
        "NOVAK, Ana Marija in KOS, Črt. Lutke v mestu [na spletu]. Mestni list, 5. 3. 2020. Dostopno na: URL. "
        "Arhivirana kopija: LINK [citirano 17. 9. 2024].",
    ]


def test_without_author_or_date_the_title_leads_and_keeps_its_own_stop():
    apa, chicago, mla, iso = texts(replace(WORK, authors=(), issued=(), title="Kdo je tam?"), "en")
    assert apa.startswith("Kdo je tam? (n.d.). Mestni list. URL")
    assert chicago.startswith("Mestni list. “Kdo je tam?” URL.")
    assert mla.startswith("“Kdo je tam?” Mestni list, URL.")
    assert iso.startswith("Kdo je tam? [online]. Mestni list. Available")


def test_a_site_that_is_its_own_author_is_named_once():
    apa, chicago, mla, _iso = texts(replace(WORK, authors=(body("Mestni list"),), issued=(2020,)), "en")
    assert apa.startswith("Mestni list. (2020). Lutke v mestu. URL")
    assert chicago.count("Mestni list") == mla.count("Mestni list") == 1


def test_markup_and_tex_in_a_title_stay_text():
    work = replace(WORK, title='<b>50% & "več"} \\input{x} $a_b', url=f'{URL}?a="b"&c={{')
    assert "<i>&lt;b&gt;50% &amp;" in citations(work, "en")[0].html
    entry = bibtex(work)
    assert r"50\% \& " in entry and "\\input" not in entry and entry.count("{") == entry.count("}")
    assert "<b>" not in robust_link(work) and robust_link(work).count('"') == 8


def test_reference_managers_get_the_permanent_link_and_the_original():
    assert "  author = {Novak, Ana Marija and Kos, {\\v{C}}rt},\n" in bibtex(WORK)
    assert ris(WORK).splitlines()[:3] == ["TY  - ELEC", "TI  - Lutke v mestu", "AU  - Novak, Ana Marija"]
    assert json.loads(EXPORTS["json"].write([WORK]))[0]["issued"] == {"date-parts": [[2020, 3, 5]]}
    assert all(URL in text and LINK in text for text in (export.write([WORK]) for export in EXPORTS.values()))
    assert f'data-originalurl="{URL}" data-versiondate="2024-09-17" data-versionurl="{LINK}"' in robust_link(WORK)


def test_a_front_page_titled_by_its_site_names_the_site_once():
    for language in ("sl", "en"):
        apa, chicago, _mla, _iso = texts(replace(WORK, title=WORK.site), language)
        assert apa.count(WORK.site) == chicago.count(WORK.site) == 1


def test_a_body_is_never_inverted_or_shortened():
    work = replace(WORK, authors=(body("World Health Organization"), body("Računsko sodišče")))
    assert texts(work, "en")[0].startswith("World Health Organization & Računsko sodišče. (2020")
    assert "author = {{World Health Organization} and {Računsko sodišče}}" in bibtex(work)
    assert json.loads(EXPORTS["json"].write([work]))[0]["author"][1] == {"literal": "Računsko sodišče"}


def test_two_pinpoints_of_one_page_have_their_own_keys_and_open_there():
    works = [replace(WORK, pinpoint="clen-20", quote="a & b"), replace(WORK, pinpoint="člen 21")]
    first, second = json.loads(EXPORTS["json"].write(works))
    assert (first["id"], second["id"]) == ("7K3M-Q9XA", "7K3M-Q9XA-2")
    assert (first["URL"], first["archive_location"]) == (f"{LINK}?at=clen-20", f"{URL}#clen-20")
    assert "@misc{7K3M-Q9XA-2," in EXPORTS["bib"].write(works) and "ID  - 7K3M-Q9XA-2" in EXPORTS["ris"].write(works)
    entry = bibliography(works[:1], "apa", "en")[0]
    assert f'<a href="{LINK}?at=clen-20&amp;quote=a+%26+b">{LINK}?at=clen-20</a>' in entry.html
    assert "quote" not in entry.text


def test_a_bibliography_follows_its_languages_alphabet_and_letters_the_works_of_one_year():
    families = ("Žagar", "Zupan", "Čeh", "Cvet", "de Vries")
    works = [replace(WORK, authors=(AuthorName(family, "Ana"),)) for family in families]
    works += [replace(works[1], issued=(2020, 1)), replace(works[1], issued=()), replace(works[1], issued=(), code="B")]
    assert [entry.position for entry in bibliography(works, "apa", "sl")] == [3, 2, 4, 6, 7, 5, 1, 0]
    assert [entry.text.partition(" Lutke")[0] for entry in bibliography(works, "apa", "en")] == [
        "Čeh, A. (2020, March 5).",
        "Cvet, A. (2020, March 5).",
        "de Vries, A. (2020, March 5).",
        "Žagar, A. (2020, March 5).",
        "Zupan, A. (n.d.-a).",
        "Zupan, A. (n.d.-b).",
        "Zupan, A. (2020a, January).",
        "Zupan, A. (2020b, March 5).",
    ]
    assert bibliography([], "mla", "sl") == []


@pytest.mark.django_db
def test_an_authors_correction_replaces_only_what_it_says(django_assert_max_num_queries):
    link = Link(code="7K3M-Q9XA", url=URL, created_at=timezone.now())
    values = {"title": "Lutke\x01 v mestu", "creator": "Mojca Zupan Horvat", "date": "2020-03-05", "language": "sl"}
    record = [Statement(Element(name), value, Source.META) for name, value in values.items()]
    plain = work_of(link, record)
    assert (plain.title, plain.authors, plain.issued) == (
        "Lutke v mestu",
        (AuthorName("Zupan Horvat", "Mojca"),),
        (2020, 3, 5),
    )
    assert work_of(link, record, Correction(title="Novo")) == replace(plain, title="Novo")
    assert work_of(link, record, Correction(authors="-", issued="-")) == replace(plain, authors=(), issued=())
    typed = Correction(
        authors="{Morgan Stanley}\r\n\r\n Horvat,  Mojca Zupan \r\nRačunsko sodišče\n{}", issued="2019-12"
    )
    assert work_of(link, record, typed) == replace(
        plain,
        authors=(body("Morgan Stanley"), AuthorName("Horvat", "Mojca Zupan"), body("Računsko sodišče")),
        issued=(2019, 12),
    )
    links = [Link(code=link.code, url=f"https://s{at}.example/", created_at=link.created_at) for at in range(500)]
    with django_assert_max_num_queries(2):
        assert len(works_of([(link, record, None) for link in links])) == 500
