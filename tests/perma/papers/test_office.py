"""DOCX and ODT: what is found in them, and the copy with links. None of these addresses is fetched."""

import datetime
import io
import re
import zipfile
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.text.office import read_office
from perma.papers.linked_copy import with_links
from perma.papers.reader import read_paper
from tests.papers import convert, docx, footnote, odt, run

A = "https://a.example"
BOLD = "<w:b/>"


def field(instruction, words):
    marks = [f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")]
    halves = "".join(
        f'<w:r><w:instrText xml:space="preserve">{half}</w:instrText></w:r>'
        for half in (instruction[:18], instruction[18:])
    )
    return f"{marks[0]}{halves}{marks[1]}{words}{marks[2]}"


WORD_PAPER = docx(
    [
        run("Glej ")
        + run(f"{A}/raz", BOLD)
        + run("deljen, in naprej.", BOLD)
        + '<w:r><w:footnoteReference w:id="2"/></w:r>',
        field(f' HYPERLINK "{A}/zakon" \\l "clen-20" \\o "{A}/namig" \\h', run("Zakon")) + run(" velja."),
        f'<w:fldSimple w:instr="HYPERLINK {A}/preprosto">{run("Polje")}</w:fldSimple>',
        f'<w:hyperlink r:id="r1" w:anchor="clen-21">{run(f"{A}/zakon")}</w:hyperlink>'
        + run(" in ")
        + f'<w:hyperlink w:anchor="_Toc1">{run("kazalo")}</w:hyperlink>',
        field(f' ADDIN ZOTERO_ITEM {{"URL":"{A}/skrito"}}', run(f"Novak, &lt;{A}/zotero&gt;.")),
        f'<w:del w:id="7" w:author="A"><w:r><w:delText>{A}/izbrisano</w:delText></w:r></w:del>'
        + run("doi:10.1000/x")
        + run("12", '<w:vertAlign w:val="superscript"/>'),
        f"<w:r><w:t>{A}/ne</w:t><w:noBreakHyphen/><w:t>deli</w:t><w:softHyphen/><w:t>mo</w:t>"
        f"<w:tab/><w:t>{A}/razdeljen</w:t></w:r>" + '<w:r><w:endnoteReference w:id="2"/></w:r>',
    ],
    links={"r1": f"{A}/zakon", "r2": f"{A}/nerabljeno"},
    footnotes=run(f"Prav tam, {A}/opomba."),
    endnotes=field(f'HYPERLINK "{A}/koncna"', run("Vir")),
)
WORD_URLS = [
    f"{A}/razdeljen", f"{A}/opomba", f"{A}/zakon#clen-20", f"{A}/preprosto", f"{A}/zakon#clen-21", f"{A}/zotero",
    "https://doi.org/10.1000/x", f"{A}/ne-delimo", f"{A}/koncna",
]  # fmt: skip
WRITER_TEXT = (
    f'<text:p>Glej <text:span text:style-name="Bold">{A}/raz<text:bookmark text:name="b"/>'
    "deljen, in</text:span> naprej."
    f"{footnote(f'Prav tam, {A}/opomba.')} Tudi {A}/repek<text:s/>in {A}/razdeljen</text:p>"
    f'<text:h><text:a xlink:href="{A}/zakon#clen-20">Zakon</text:a> velja.'
    f"{footnote('doi:10.1000/x', kind='endnote')}</text:h>"
    f"<text:p>Konec<office:annotation><text:p>{A}/pripomba</text:p></office:annotation>.</text:p>"
)
WRITER_URLS = [f"{A}/razdeljen", f"{A}/repek", f"{A}/opomba", f"{A}/zakon#clen-20", "https://doi.org/10.1000/x"]


def urls_in(body):
    return [address.url for address in read_paper(body).addresses]


def links_for(urls):
    return {url: f"https://arhiv.example/p/AAAA-AAA{'23456789ABCDEFGH'[at]}" for at, url in enumerate(urls)}


def test_words_fields_notes_and_dois_are_found_in_the_order_of_reading():
    paper = read_paper(WORD_PAPER)
    assert [address.url for address in paper.addresses] == WORD_URLS
    assert (paper.addresses[2].context, paper.addresses[2].printed) == ("Zakon velja.", "Zakon")
    assert (paper.date, paper.extension) == (datetime.date(2021, 3, 4), "docx")


def test_an_odts_links_and_notes_are_found_and_its_comments_are_not():
    assert urls_in(odt(WRITER_TEXT)) == WRITER_URLS


@pytest.fixture(scope="module")
def as_libreoffice_sees(tmp_path_factory):
    """The copies with links, opened and saved again by LibreOffice."""
    folder = tmp_path_factory.mktemp("copies")
    (folder / "word.docx").write_bytes(with_links(WORD_PAPER, links_for(WORD_URLS)))
    (folder / "writer.odt").write_bytes(with_links(odt(WRITER_TEXT), links_for(WRITER_URLS)))
    convert(folder, ["word.docx", "writer.odt"], "odt", "saved")
    return {name: (folder / "saved" / f"{name}.odt").read_bytes() for name in ("word", "writer")}


def test_a_docx_opens_with_each_link_after_its_address(as_libreoffice_sees):
    saved = read_office(as_libreoffice_sees["word"])
    text = " ".join(re.sub(r"https://arhiv.example/p/AAAA-AAA|https://a.example/|\xad", "", saved.main).split())
    assert text == (
        "Glej razdeljen [2], in naprej. Prav tam, opomba [3]. Zakon [4] velja. Polje [5] zakon [6] in kazalo "
        "Novak, <zotero> [7]. doi:10.1000/x [8]12 ne‑delimo [9] razdeljen [2] Vir [A]"
    )
    assert set(saved.hrefs) >= set(links_for(WORD_URLS).values())
    assert "".join(saved.bold) == f"{A}/razdeljen [https://arhiv.example/p/AAAA-AAA2], in naprej."


def test_an_odt_opens_with_each_link_after_its_address(as_libreoffice_sees):
    saved = read_office(as_libreoffice_sees["writer"])
    text = " ".join(re.sub(r"https://arhiv.example/p/AAAA-AAA|https://a.example/", "", saved.main).split())
    assert text == (
        "Glej razdeljen [2], in naprej. Prav tam, opomba [4]. Tudi repek [3] in razdeljen [2] "
        "Zakon [5] velja. doi:10.1000/x [6] Konec."
    )
    assert set(saved.hrefs) >= set(links_for(WRITER_URLS).values())
    assert "".join(saved.bold) == f"{A}/razdeljen [https://arhiv.example/p/AAAA-AAA2], in"


@pytest.mark.parametrize(
    ("body", "urls"), [(WORD_PAPER, WORD_URLS), (odt(WRITER_TEXT), WRITER_URLS)], ids=["docx", "odt"]
)
def test_a_copy_keeps_its_members_and_gets_no_link_twice(body, urls):
    copy = with_links(body, links_for(urls))
    original, linked, again = (
        zipfile.ZipFile(io.BytesIO(paper)) for paper in (body, copy, with_links(copy, links_for(urls)))
    )
    assert [(member.filename, member.compress_type) for member in linked.infolist()] == [
        (member.filename, member.compress_type) for member in original.infolist()
    ]
    assert [linked.read(name) for name in linked.namelist()] == [again.read(name) for name in again.namelist()]
    assert urls_in(copy) == urls


@given(st.lists(st.integers(0, 75), max_size=8), st.sampled_from(["docx", "odt"]))
def test_links_land_after_their_addresses_however_the_text_is_divided(cuts, extension):
    text = f"Glej {A}/ena, {A}/dva in ({A}/ena)."
    ends = sorted({0, *cuts, len(text)})
    pieces = [text[start:end] for start, end in pairwise(ends)]
    spans = "".join(f"<text:span>{piece}</text:span>" if at % 2 else piece for at, piece in enumerate(pieces))
    body = docx(["".join(map(run, pieces))]) if extension == "docx" else odt(f"<text:p>{spans}</text:p>")
    copy = with_links(body, {f"{A}/ena": "L1", f"{A}/dva": "L2"})
    assert read_office(copy).main.strip() == f"Glej {A}/ena [L1], {A}/dva [L2] in ({A}/ena [L1])."
