import io
import subprocess
import zipfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ingest.exceptions import Refusal
from ingest.text.content import Content
from ingest.text.extracted_text import MAX_TEXT
from ingest.text.office import MAX_INFLATED
from ingest.text.pages import kind_of, read_page
from portal.demo.sample_pdf import leaflet_pdf
from tests.needs import program

STORY = "Čebelarji so letos pridelali več medu kot lani, saj je bila pomlad topla in so lipe dolgo cvetele."
ARTICLE = f"""<html lang="en"><head><meta charset="utf-8"><title>Dobra letina</title></head><body>
<header><a href="/">Glasilo</a></header>
<nav><ul><li><a href="/kontakt#obrazec">Kontakt</a></li></ul><h2>Kazalo</h2></nav>
<div><p>Spletno mesto uporablja piškotke za boljše delovanje.</p></div>
<h1>Med in vosek</h1><p>{STORY} Največ je <b>kostanjevega</b>, piše <a href="https://med.example/">zveza</a>.</p>
<script>var skrito = '<a href="/skript">';</script><footer>Vse pravice pridržane</footer></body></html>"""
MARKUP = ["<a href=", "<base href=", "<title>", "<h1>", "<frameset>", "<b>", ">", "\0", "&#xD800;", "<!--", "//[", "č "]


def read(body, content_type="text/html", url="https://example.si/a/b"):
    return read_page(
        body.encode() if isinstance(body, str) else body, url=url, content_type=content_type, language="sl"
    )


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as package:
        for name, xml in parts.items():
            package.writestr(name, xml)
    return stream.getvalue()


def test_the_main_text_stands_apart_from_menu_banner_and_footer():
    content = read(ARTICLE).content
    assert content.title.lemmas == "dober letina"
    assert content.main.text == f"Med in vosek\n{STORY} Največ je kostanjevega, piše zveza."
    assert {"glasilo", "kontakt", "piškotke", "pravice"} <= set(content.rest.forms.split())
    assert not {"čebelarji", "skrito"} & set(content.rest.forms.split())
    assert (content.headings, content.bold) == (("Med in vosek",), ("kostanjevega",))


def test_a_page_about_cookies_keeps_its_text():
    assert "uporablja" in read("<title>O piškotkih</title><p>Stran uporablja piškotke.</p>").content.main.text


def test_the_text_and_not_the_lang_attribute_gives_the_language():
    assert read(ARTICLE).content.language == "sl"
    english = "<html lang=sl><p>The beekeepers gathered more honey this year, because the spring was warm."
    assert read(english).content.language == "en"


def test_links_are_resolved_as_a_browser_would():
    html = """<base href="/x/"><A class=k HREF=ena>1</A><a data-href="ne" href='dve?a=1&amp;b=2&copy=3#c'>2</a>
    <!-- <a href="skrita"> --><a href="mailto:a@example.si">3</a><a href="http://[">4</a><a href="ena">5</a>
    <script>"<a href='skript'>"</script><map><area href=" //drugje.example/ "></map>"""
    assert read(html).content.links == [
        "https://example.si/x/ena",
        "https://example.si/x/dve?a=1&b=2&copy=3",
        "https://drugje.example/",
    ]


def test_content_comes_back_from_its_stored_value_and_a_later_format_is_refused():
    content = read(ARTICLE).content
    assert Content.unpack(memoryview(content.pack())) == content
    with pytest.raises(Refusal, match="does not know"):
        Content.unpack(b"\x02" + content.pack()[1:])
    with pytest.raises(Refusal, match="damaged"):
        Content.unpack(content.pack()[:-9])


@pytest.mark.parametrize(
    ("content_type", "path", "head", "kind"),
    [
        ("TEXT/HTML; charset=x", "/", b"", "html"),
        ("", "/", b"\n<!DOCTYPE html>", "html"),
        ("text/html", "/", b"%PDF-1.4", "pdf"),
        ("application/pdf", "/a.pdf", b"<html>Not found", "html"),
        ("application/octet-stream", "/A.DOCX?x", b"PK\x03\x04", "office"),
        ("application/zip", "/a.zip", b"PK\x03\x04", None),
        ("text/html", "/", b"\x89PNG\r\n\x1a\n", None),
        ("text/html", "/", b"\xd0\xcf\x11\xe0", None),
        ("text/html", "/", b"wOF2", None),
        ("", "/", b"\xef\xbb\xbf<html>", "html"),
        ("text/plain", "/a", b"BMW", "text"),
        ("text/plain", "/a", b"a", "text"),
        ("text/plain", "/robots.txt", b"User-agent", None),
        ("text/css", "/a", b"p{}", None),
    ],
)
def test_the_first_bytes_outweigh_the_label(content_type, path, head, kind):
    assert kind_of(content_type, f"https://example.si{path}", head) == kind


def test_plain_text_takes_its_first_line_as_title_and_is_cut_at_the_limit():
    content = read(f"\r\nPoročilo\r\n{STORY * 12_000}".encode("cp1250"), "text/plain").content
    assert (content.title.text, len(content.main.text)) == ("Poročilo", MAX_TEXT)


@pytest.fixture(scope="module")
def saved_by_libreoffice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    (folder / "a.html").write_text(ARTICLE, encoding="utf-8")
    office = [program("soffice"), f"-env:UserInstallation={folder.as_uri()}/profile", "--headless"]
    for kind in ("odt", "docx", "pdf"):
        command = [*office, "--infilter=HTML (StarWriter)", "--convert-to", kind, "a.html"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=180)
    return folder


@pytest.mark.parametrize("kind", ["odt", "docx", "pdf"])
def test_documents_give_title_text_and_links(saved_by_libreoffice, kind):
    body = (saved_by_libreoffice / f"a.{kind}").read_bytes()
    page = read(body, "application/octet-stream", f"https://example.si/a.{kind}")
    assert page.properties["title"] == page.content.title.text == "Dobra letina"
    assert STORY in page.content.main.text.replace("\n", " ")
    assert "https://med.example/" in page.content.links
    if kind != "pdf":
        assert "Med in vosek" in page.content.headings
        assert "kostanjevega" in page.content.bold
    with pytest.raises(Refusal, match="damaged"):
        read(body[:600], "application/octet-stream", f"https://example.si/a.{kind}")


def test_a_pdf_gives_its_author_and_carons():
    page = read(leaflet_pdf("Čas žetve", "Društvo Klas", ["Začnemo v četrtek."]), "application/pdf")
    assert page.properties == {"pages": "1", "title": "Čas žetve", "creator": "Društvo Klas"}
    assert page.content.main.text == "Čas žetve\nZačnemo v četrtek."


def test_an_office_file_that_inflates_is_refused():
    with pytest.raises(Refusal, match="unpacks to more"):
        read(zipped({"word/document.xml": b" " * (MAX_INFLATED + 1)}), "application/msword")


def test_an_office_file_cannot_pull_in_a_local_file(tmp_path):
    (tmp_path / "own").write_text("zasebno")
    xml = f"""<!DOCTYPE p [<!ENTITY e SYSTEM "{tmp_path.as_uri()}/own">]>
    <p xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">javno &e;</p>"""
    assert read(zipped({"content.xml": xml}), "application/msword").content.main.text == "javno"


@pytest.mark.parametrize("closing", ["", "</div>"])
def test_endless_nesting_is_refused(closing):
    with pytest.raises(Refusal, match="nested"):
        read("<div>" * 100_000 + closing * 100_000)


def test_a_long_page_of_unclosed_tags_is_read():
    assert read("<table>" + "<tr><td><font><b>vrstica" * 5000).content.main.forms.count("vrstica") == 5000


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MARKUP) | st.text(max_size=3)))
@example(["<a href=a\0b>"])
def test_any_markup_gives_content_that_can_be_stored(pieces):
    content = Content.unpack(read("".join(pieces)).content.pack())
    assert "\0" not in content.title.text + content.main.text + content.rest.text + "".join(content.links)
