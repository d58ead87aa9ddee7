"""The BibTeX export, compiled by the real programs."""

import re
import subprocess
import unicodedata
from dataclasses import replace

import pypdfium2
import pytest

from ingest.metadata.names.parser import AuthorName, body
from perma.citations.exports import EXPORTS
from tests.cited_works import LINK, WORK
from tests.needs import program

ODD_ADDRESS = "https://list.example/%C4%8Dlanek_1?a=1&b=%7B2%7D~x--y"
WORKS = [
    replace(
        WORK,
        title="Čas: 50% & več #1 a_b {x $5 \\input{y}",
        authors=(AuthorName("Šuštar Žagar", "Črt"), AuthorName("King", "Martin Luther", "Jr.")),
        url=ODD_ADDRESS.replace("%C4%8D", "č").replace("%7B2%7D", "{2}"),
        pinpoint="člen-20",
        quote="100 % {\nof it",
    ),
    replace(WORK, authors=(body("Kos and Čeh, d. o. o. & #1_%"),), url="https://list.example/a_b?c=1&d=~2"),
    replace(WORK, code="3222-222N", title="Že brez avtorja", authors=(), issued=(), publisher="Mohor & sin"),
]


def run(folder, *command):
    done = subprocess.run([program(command[0]), *command[1:]], cwd=folder, capture_output=True, check=False)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, output[-2000:]
    return output


def printed(folder, preamble, ending, processor):
    """Compile a paper that cites every work, and return its text without spaces or accents."""
    (folder / "sources.bib").write_text(EXPORTS["bib"].write(WORKS), encoding="utf-8")
    page = r"\documentclass{article}\pdfpagewidth=300cm\textwidth=280cm"
    page += r"\renewcommand{\_}{\texttt{\char95}}"  # LaTeX draws it as a line, which a PDF's text does not have.
    (folder / "paper.tex").write_text(rf"{page}{preamble}\begin{{document}}x\nocite{{*}}{ending}\end{{document}}")
    run(folder, "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper")
    assert not re.search("warn|error", run(folder, processor, "paper"), re.IGNORECASE)
    run(folder, "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper")
    text = pypdfium2.PdfDocument(folder / "paper.pdf")[0].get_textpage().get_text_range()
    return re.sub("[\\sˇ\u030c]", "", unicodedata.normalize("NFD", text))


def check(text):
    assert f"{ODD_ADDRESS}#%C4%8Dlen-20" in text
    assert f"{LINK}?at=%C4%8Dlen-20" in text
    assert "https://list.example/a_b?c=1&d=~2" in text
    assert r"Cas:50%&vec#1a_b{x$5\input{y}" in text
    assert "KosandCeh,d.o.o.&#1_%" in text and "Zebrezavtorja" in text


@pytest.mark.parametrize(("style", "name"), [("abbrv", "C.SustarZagarandM.L.King,Jr."), ("alpha", "CrtSustarZagar")])
def test_bibtex_prints_every_name_title_and_address(tmp_path, style, name):
    text = printed(tmp_path, r"\usepackage{url}", rf"\bibliographystyle{{{style}}}\bibliography{{sources}}", "bibtex")
    check(text)
    assert name in text


def test_biber_prints_every_name_title_and_address(tmp_path):
    preamble = r"\usepackage[style=authoryear]{biblatex}\addbibresource{sources.bib}"
    text = printed(tmp_path, preamble, r"\printbibliography", "biber")
    check(text)
    assert "SustarZagar,Crt" in text
