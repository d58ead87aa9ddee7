"""A one-page PDF in a standard font, so that the demo needs no binary file."""

from collections.abc import Sequence

# The font's encoding is windows-1252 with the Slovene letters where windows-1250 has them.
FONT = (
    b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
    b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[200/Ccaron 232/ccaron]>>>>"
)


def leaflet_pdf(title: str, author: str, lines: Sequence[str]) -> bytes:
    shown = b" ".join(b"%s '" % _string(line.encode("cp1250")) for line in lines)
    text = b"BT /F 22 Tf 64 760 Td %s Tj /F 12 Tf 19 TL 0 -16 Td %s ET" % (_string(title.encode("cp1250")), shown)
    objects = (
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F %s>>>>>>" % FONT,
        b"<</Length %d>>\nstream\n%s\nendstream" % (len(text), text),
        b"<</Title%s/Author%s>>" % tuple(_string(f"\ufeff{value}".encode("utf-16-be")) for value in (title, author)),
    )
    pdf, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size 6/Root 1 0 R/Info 5 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(pdf)
    return pdf + b"xref\n0 6\n" + table + trailer


def _string(value: bytes) -> bytes:
    return b"<%s>" % value.hex().encode()
