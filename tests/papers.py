"""Papers for tests: small ones put together by hand, and made-up ones that Chromium and LibreOffice print."""

import io
import random
import subprocess
import zipfile
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from ingest.text.words import fold
from tests.needs import program

WORDS = {
    "sl": [
        "zakon",
        "knjižnica",
        "poročilo",
        "kultura",
        "gledališče",
        "predstava",
        "varstvo",
        "podatkov",
        "sodišče",
        "odločba",
        "pravica",
        "zasebnost",
        "splet",
        "arhiv",
        "gradivo",
        "raziskava",
        "prebivalstvo",
        "okolje",
        "občina",
        "ministrstvo",
        "izobraževanje",
        "zdravje",
        "novice",
        "letno",
        "javno",
        "nova",
        "dostopnost",
        "digitalizacija",
        "dediščina",
        "čebelarstvo",
        "strategija",
        "razvoj",
        "evropski",
        "pregled",
        "analiza",
        "mnenje",
        "uredba",
    ],
    "en": [
        "law",
        "library",
        "report",
        "culture",
        "theatre",
        "performance",
        "protection",
        "data",
        "court",
        "judgment",
        "rights",
        "privacy",
        "web",
        "archive",
        "material",
        "research",
        "population",
        "environment",
        "council",
        "ministry",
        "education",
        "health",
        "news",
        "annual",
        "public",
        "new",
        "accessibility",
        "preservation",
        "heritage",
        "information",
        "strategy",
        "development",
        "european",
        "review",
        "analysis",
        "opinion",
        "regulation",
    ],
}
SMALL_WORDS = {
    "sl": ["in", "za", "na", "o", "v", "pri", "ter", "je", "se", "ki"],
    "en": ["and", "for", "on", "of", "in", "the", "is", "to", "that", "with"],
}
AUTHORS = [
    "Novak, A.", "Kos, B. in Zupan, C.", "Mlakar, D.", "Horvat Vidmar, E.", "RTV/STA", "Smith, J., & Lee, K.", "OECD",
    "van der Berg, H.", "Računsko sodišče", "World Health Organization", "Šuštar, Ž.", "O'Neill, P.", "ZKnj-1",
    "Müller-Graf, U.", "24ur", "de Vries, M.", "McDonald, R.", "eUprava",
]  # fmt: skip
HOSTS = [
    "https://www.{}.gov.si", "https://{}.org", "http://www.{}.si", "https://e-{}.uni-lj.si", "https://{}.europa.eu",
    "https://www.{}.co.uk", "https://sl.{}.com", "www.{}.net",
]  # fmt: skip
AFTER = {
    "sl": [" (dostop 3. 4. 2024).", ", pridobljeno 12. 5. 2023.", ". Pridobljeno 1. 2. 2022.", " (7. 8. 2021)."],
    "en": [" [Accessed 3 April 2024].", ", accessed 12 May 2023.", ". Accessed 1 Feb. 2022.", " last visited 2021."],
}
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"'
    for name, kind in {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible"}.items()
)


@dataclass(frozen=True)
class Reference:
    before: str
    printed: str
    after: str
    url: str


@dataclass(frozen=True)
class MadeUpPaper:
    """The seed decides the rest: language, type, spacing, indents, justification, hyphenation and running heads."""

    seed: int
    printer: str
    columns: int
    linked: bool
    site: str = ""
    """If given, all addresses are on this site."""
    addresses: tuple[str, ...] = ()
    """If given, the addresses are drawn from these, and not made up."""
    count: int = 30

    @property
    def name(self):
        return f"{self.printer}-{self.seed}-{self.columns}-{'linked' if self.linked else 'plain'}"

    def choose(self, what, *options):
        return random.Random(f"{self.seed} {what}").choice(options)

    @property
    def language(self):
        return self.choose("language", "sl", "en")

    @property
    def place(self):
        return self.choose("place", "list", "list", "list", "prose", "notes" if self.printer == "office" else "list")

    @property
    def wrap(self):
        """Without a rule, Chromium lets a long address run over the next column or off the page."""
        return self.choose("wrap", "overflow-wrap: anywhere", "overflow-wrap: anywhere", "word-break: break-all", "")

    @property
    def references(self):
        chance, found = random.Random(self.seed), {}
        while len(found) < self.count:
            printed = chance.choice(self.addresses) if self.addresses else _address(chance, self.language, self.site)
            url = printed.replace("doi:", "https://doi.org/")
            title = _sentence(chance, self.language, 2, 12)
            before = f"{chance.choice(AUTHORS)} ({chance.randint(1995, 2024)}). {title}. "
            before += chance.choice(["", "", "Ljubljana: GV. ", "URL: "])
            after = chance.choice(["", "", ".", *AFTER[self.language]])
            if self.place == "prose":
                before, after = f"{_sentence(chance, self.language, 8, 30)} ", _sentence(chance, self.language, 4, 14)
                after = (
                    chance.choice([f" {chance.choice(SMALL_WORDS[self.language])} ", " ", ", "]) + after.lower() + "."
                )
            elif self.choose("label", False, False, True) and self.place == "list":
                before = self.choose("number", "[{}] ", "{}. ").format(len(found) + 1) + before
            if self.choose("brackets", *[False] * 7, True):
                before, after = f"{before}<", f">{after}"
            found.setdefault(fold(url).partition(".")[2].removesuffix("/"), Reference(before, printed, after, url))
        return list(found.values())

    @property
    def urls(self):
        return [_href(reference.url) if self.linked else reference.url for reference in self.references]

    @property
    def introduction(self):
        chance = random.Random(self.seed)
        return [f"{_sentence(chance, self.language, 30, 90)}." for _ in range(chance.randint(1, 7))]

    def _type(self):
        return (
            self.choose("font", "Liberation Serif", "Liberation Sans", "DejaVu Serif"),
            self.choose("size", 9, 10, 11, 12),
            self.choose("align", "left", "justify"),
            self.choose("leading", 115, 115, 150, 200),
            self.choose("gap", 0, 0, 6, 10),
            *self.choose("indents", (0, 0), (0, 0), (24, -24), (24, -24), (0, 18)),
        )

    def html(self):
        font, size, align, leading, gap, margin, indent = self._type()
        slashes = self.choose("slashes", "/", "/", "/", "/<wbr>")
        entries = []
        for reference in self.references:
            target = f' href="{escape(_href(reference.url))}"' if self.linked else ""
            printed = escape(reference.printed).replace("/", slashes)
            entries.append(f"<p>{escape(reference.before)}<a{target}>{printed}</a>{escape(reference.after)}</p>")
        return (
            f"<!doctype html><html lang={self.language}><meta charset=utf-8><title>Viri in literatura</title><style>"
            f"@page {{ size: A4; margin: 22mm }} body {{ margin: 0; font: {size}pt/{leading}% '{font}' }}"
            f"a {{ {self.wrap} }} main {{ columns: {self.columns}; column-gap: 7mm; text-align: {align} }}"
            f"p {{ margin: 0 0 {gap}pt {margin}pt; text-indent: {indent}pt; orphans: 1; widows: 1 }}</style>"
            f"<h1>Viri in literatura</h1><main><p>{'<p>'.join(self.introduction)}<h2>Viri</h2>{''.join(entries)}</main>"
        )

    def flat_odt(self):
        font, size, align, leading, gap, margin, indent = self._type()
        entries = []
        for number, reference in enumerate(self.references):
            printed = escape(reference.printed)
            if self.linked:
                printed = f'<text:a xlink:type="simple" xlink:href="{escape(_href(reference.url))}">{printed}</text:a>'
            entry = f"{escape(reference.before)}{printed}{escape(reference.after)}"
            if self.place == "notes":
                entry = self.introduction[number % len(self.introduction)][:200] + footnote(entry, "Note")
            entries.append(entry)
        paragraphs = "".join(f'<text:p text:style-name="Entry">{text}</text:p>' for text in self.introduction + entries)
        heads = (
            '<style:header><text:p text:style-name="Head">viri in literatura</text:p></style:header>'
            '<style:footer><text:p text:style-name="Head"><text:page-number/></text:p></style:footer>'
        )
        text = (
            f'fo:font-family="{font}" fo:language="{self.language}" '
            f'fo:country="{"SI" if self.language == "sl" else "US"}" '
            f'fo:hyphenate="{self.choose("hyphenate", "false", "false", "false", "true")}"'
        )
        return flat_odt(
            paragraphs,
            '<office:styles><style:style style:name="Entry" style:family="paragraph">'
            f'<style:paragraph-properties fo:text-align="{align}" fo:line-height="{leading}%" '
            f'fo:margin-bottom="{gap}pt" fo:margin-left="{margin}pt" fo:text-indent="{indent}pt"/>'
            f'<style:text-properties fo:font-size="{size}pt" {text}/></style:style>'
            '<style:style style:name="Note" style:family="paragraph">'
            f'<style:paragraph-properties fo:text-align="{align}" fo:margin-left="17pt" fo:text-indent="-17pt"/>'
            f'<style:text-properties fo:font-size="{size - 2}pt" {text}/></style:style>'
            '<style:style style:name="Head" style:family="paragraph"><style:paragraph-properties '
            f'fo:text-align="{self.choose("head", "center", "left", "end")}"/>'
            f'<style:text-properties fo:font-size="{size}pt" {text}/></style:style></office:styles>'
            '<office:automatic-styles><style:page-layout style:name="Page">'
            '<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2.2cm">'
            f'<style:columns fo:column-count="{self.columns}" fo:column-gap="7mm"/></style:page-layout-properties>'
            '<style:header-style><style:header-footer-properties fo:margin-bottom="5mm"/></style:header-style>'
            '<style:footer-style><style:header-footer-properties fo:margin-top="5mm"/></style:footer-style>'
            "</style:page-layout></office:automatic-styles><office:master-styles>"
            '<style:master-page style:name="Standard" style:page-layout-name="Page">'
            f"{self.choose('heads', heads, '')}</style:master-page></office:master-styles>",
        )


def footnote(text, style="Footnote", kind="footnote"):
    body = f'<text:note-body><text:p text:style-name="{style}">{text}</text:p></text:note-body>'
    return f'<text:note text:note-class="{kind}">{body}</text:note>'


def flat_odt(paragraphs, styles=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES} '
        'xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">{styles}'
        f"<office:body><office:text>{paragraphs}</office:text></office:body></office:document>"
    )


def odt(paragraphs):
    kind = "application/vnd.oasis.opendocument.text"
    bold = '<style:text-properties fo:font-weight="bold"/>'
    bold = f'<style:style style:name="Bold" style:family="text">{bold}</style:style>'
    content = flat_odt(paragraphs, f"<office:automatic-styles>{bold}</office:automatic-styles>")
    manifest = (
        '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0" manifest:version="1.3">'
        f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>'
        '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/></manifest:manifest>'
    )
    content = content.replace("office:document", "office:document-content")
    return _zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": manifest})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(paragraphs, links=None, footnotes="", endnotes=""):
    """Return a DOCX as Word writes it, last saved on 4 March 2021. Its one footnote and one endnote have the id 2."""
    schemas = "http://schemas.openxmlformats.org"
    kinds, types = f"{schemas}/officeDocument/2006/relationships", "application/vnd.openxmlformats-officedocument"
    spaces = f'xmlns:w="{schemas}/wordprocessingml/2006/main" xmlns:r="{kinds}"'

    def relations(*targets):
        rows = "".join(f'<Relationship Id="{key}" Type="{kinds}/{kind}" {target}/>' for key, kind, target in targets)
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{rows}</Relationships>'

    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    notes = {
        f"word/{kind}s.xml": f'<w:{kind}s {spaces}><w:{kind} w:type="separator" w:id="0"><w:p/></w:{kind}>'
        f'<w:{kind} w:type="continuationSeparator" w:id="1"><w:p/></w:{kind}>'
        f'<w:{kind} w:id="2"><w:p>{text}</w:p></w:{kind}></w:{kind}s>'
        for kind, text in (("footnote", footnotes), ("endnote", endnotes))
    }
    return _zipped({
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{types}.wordprocessingml.document.main+xml"/></Types>',
        "_rels/.rels": relations(("r0", "officeDocument", 'Target="word/document.xml"')),
        "word/_rels/document.xml.rels": relations(
            *((name, name, f'Target="{name}.xml"') for name in ("footnotes", "endnotes")),
            *((key, "hyperlink", f'Target="{url}" TargetMode="External"') for key, url in (links or {}).items()),
        ),
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "docProps/core.xml": "<core><created>2012-01-02</created><modified>2021-03-04T10:00Z</modified></core>",
        **notes,
    })  # fmt: skip


def _zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        for name, text in members.items():
            package.writestr(name, text, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def typed_pdf(*pages, links=None):
    """Return a PDF in Courier, made on 4 March 2021. A line is a text, or `(x, y, size, text)`.

    `links` maps the number of a line on the first page to the target of a link over its last word.
    """
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", "<< /CreationDate (D:20210304100000Z) >>"]
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >> >> >>"
    for number, page in enumerate(pages):
        drawn, annotations = "", ""
        for at, line in enumerate(page):
            x, y, size, text = (60, 780 - 12 * at, 10, line) if isinstance(line, str) else line
            drawn += f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET\n"
            if number == 0 and at in (links or {}):
                box = f"{x + 0.6 * size * (text.rfind(' ') + 1)} {y - 2} {x + 0.6 * size * len(text)} {y + size - 2}"
                annotations += f"<< /Subtype /Link /Rect [{box}] /A << /S /URI /URI ({links[at]}) >> >>"
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}endstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {font} /Contents {len(objects)} 0 R "
            f"/Annots [{annotations}] >>"
        )
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>"
    pdf, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{len(pdf)}\n%%EOF"
    return f"{pdf}{table}{trailer}".encode()


def convert(folder, names, extension, into="."):
    """Have LibreOffice save files of a folder in another format."""
    office = [program("soffice"), f"-env:UserInstallation={folder.as_uri()}/profile", "--headless"]
    command = [*office, "--convert-to", extension, "--outdir", into, *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=900)


def print_papers(papers, folder):
    """Print each paper to `folder`, and return its PDF by paper."""
    from playwright.sync_api import sync_playwright

    for_office = {f"{paper.name}.fodt": paper.flat_odt() for paper in papers if paper.printer == "office"}
    for name, document in for_office.items():
        (folder / name).write_text(document, encoding="utf-8")
    convert(folder, for_office, "pdf")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser", "google-chrome"))
        page = browser.new_page(offline=True)
        for paper in papers:
            if paper.printer == "chromium":
                page.set_content(paper.html())
                heads = paper.choose("heads", True, False)
                page.pdf(path=folder / f"{paper.name}.pdf", prefer_css_page_size=True, display_header_footer=heads)
        browser.close()
    return {paper: (folder / f"{paper.name}.pdf").read_bytes() for paper in papers}


def _href(url):
    return url if "://" in url else f"http://{url}"


def _sentence(chance, language, least, most):
    words = WORDS[language] + SMALL_WORDS[language]
    return " ".join(chance.choices(words, k=chance.randint(least, most))).capitalize()


def _address(chance, language, site):
    def words(joint, least, most):
        return joint.join(
            map(fold, chance.sample(WORDS[language] + SMALL_WORDS[language], chance.randint(least, most)))
        )

    def code(length, letters="abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"):
        return "".join(chance.choices(letters, k=length))

    year, number, word = chance.randint(2005, 2024), chance.randint(1000, 9_999_999), chance.choice(WORDS[language])
    path = chance.choice([
        f"/{words('/', 1, 3)}/{words('-', 3, 10)}/{number}",
        f"/{year}/{chance.randint(1, 12):02}/{words('-', 3, 9)}/",
        f"/{words('/', 1, 2)}/{words('-', 2, 8)}",
        f"/{words('/', 1, 3)}/{words('-', 2, 6)}-{number}.html",
        f"/fileadmin/{words('/', 1, 4)}/{words('_', 1, 5).capitalize()}_{year}.pdf",
        f"/{words('/', 2, 6)}",
        f"/{words('/', 1, 4)}/{words('', 2, 3)}{year}",
        f"/Pis.web/pregledPredpisa?id=ZAKO{number}#clen-{chance.randint(1, 99)}",
        f"/legal-content/SL/TXT/?uri=CELEX%3A3{year}R0{chance.randint(100, 999)}&from={language.upper()}",
        f"/wiki/{quote(word.capitalize())}_{words('_', 1, 2)}_({fold(word)})",
        f"/document/d/{code(33)}/edit?usp={fold(word)}",
        f"/handle/{code(8, '0123456789abcdef')}-{code(4, '0123456789abcdef')}-{code(12, '0123456789abcdef')}",
        f"/map/@46.{number},14.{year},15z",
        f"/web/{year}0304120000/http://www.{fold(word)}.si/{words('/', 1, 2)}",
        f"/{fold(word)}",
    ])  # fmt: skip
    if site:
        return site + path
    if chance.random() < 0.12:
        suffix = chance.choice(
            [f"j.{fold(word)}.{year}.{number}", f"s{number}-0{year % 100}-{year}-x", f"S0140-{year}(20){number}-5"]
        )
        return f"{chance.choice(['doi:', 'https://doi.org/'])}10.{chance.randint(1000, 9999)}/{suffix}"
    return chance.choice(HOSTS).format(fold(chance.choice(WORDS[language]))) + path
