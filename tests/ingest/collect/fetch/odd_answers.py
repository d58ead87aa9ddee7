"""Answers as careless servers send them, grouped by what Chromium makes of the same bytes."""

import gzip

TEXT = "Čebele rojijo v maju."
PAGE = f"<!doctype html><meta charset=utf-8><title>Roj</title><p>{TEXT}".encode()
PACKED = gzip.compress(PAGE, mtime=0)
OK = b"HTTP/1.1 200 OK\r\n"
TYPE = b"Content-Type: text/html\r\n"
CODED = TYPE + b"Content-Encoding: gzip\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(PACKED)
CHUNKED = b"Transfer-Encoding: chunked\r\n"
HINTS = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n"
MOVED = b"HTTP/1.1 302 Found\r\n"


def answer(odd=b"", *, status=OK, headers=CODED, framing=LENGTH, body=PACKED):
    """The oddity comes first, so that a reader that stops at it is left with raw gzip."""
    return status + odd + headers + framing + b"\r\n" + body


def chunks(size=b"%x", end=b"\r\n", last=b"0\r\n\r\n"):
    return b"".join(size % len(part) + end + part + end for part in (PACKED[:42], PACKED[42:])) + last


def chunked(body, framing=CHUNKED):
    return answer(framing=framing, body=body)


def length(value):
    return answer(framing=b"Content-Length: %b\r\n" % value.replace(b"N", b"%d" % len(PACKED)))


SHOWN = {
    "plain": answer(),
    "line without a colon": answer(b"Powered by bees\r\n"),
    "markup as a line": answer(b'<!DOCTYPE html PUBLIC "http://www.w3.org/">\r\n'),
    "second status line": answer(OK),
    "empty name": answer(b": value\r\n"),
    "space in a name": answer(b"Cache Control: none\r\n"),
    "non-ASCII name": answer("Ključ: 1\r\n".encode()),
    "space before the colon": answer(headers=TYPE + b"Content-Encoding : gzip\r\n"),
    "tab before the colon": answer(headers=TYPE + b"Content-Encoding\t:gzip\r\n"),
    "odd letter case": answer(headers=TYPE + b"CONTENT-encoding:GZip  \r\n"),
    "empty value": answer(b"X-Empty:\r\n"),
    "folded value": answer(headers=TYPE + b"Content-Encoding:\r\n\tgzip\r\n"),
    "folded first line": answer(b" X-First: 1\r\n"),
    "indented first line is ignored": answer(b" Content-Length: 5\r\n"),
    "fold after a malformed line": answer(headers=CODED + b"junk\r\n br\r\n"),
    "line of spaces": answer(b"X-A: 1\r\n  \r\n"),
    "line of a form feed": answer(b"X-A: 1\r\n\x0c\r\n"),
    "bare LF": (OK + CODED + LENGTH + b"\r\n").replace(b"\r\n", b"\n") + PACKED,
    "mixed line ends": OK + TYPE + b"Content-Encoding: gzip\n" + LENGTH + b"\n" + PACKED,
    "bare CR between lines": answer(b"X-A: 1\r"),
    "CR CR LF": answer(b"X-A: 1\r\r\n"),
    "line of a CR": answer(b"X-A: 1\r\n\r\r\n"),
    "UTF-8 value": answer("X-Name: Čebela à …\r\n".encode()),
    "windows-1250 value": answer("X-Name: Žužek … č\r\n".encode("cp1250")),
    "control characters in a value": answer(b"X-A: a\x01\x0b\x0c\x1c\x7fb\r\n"),
    "101 headers": answer(b"".join(b"X-%d: 1\r\n" % number for number in range(101))),
    "6000 headers": answer(b"".join(b"X-%d: 1\r\n" % number for number in range(6000))),
    "header of 70 kB": answer(b"X-Long: %b\r\n" % (b"a" * 70_000)),
    "header of 250 kB": answer(b"X-Long: %b\r\n" % (b"a" * 250_000)),
    "100 first": b"HTTP/1.1 100 Continue\r\n\r\n" + answer(),
    "101 first": b"HTTP/1.1 101 Switching Protocols\r\n\r\n" + answer(),
    "102 first": b"HTTP/1.1 102 Processing\r\n\r\n" + answer(),
    "103 first": HINTS + answer(),
    "several interim answers": b"HTTP/1.1 100 Continue\r\n\r\n" + HINTS + HINTS + answer(),
    "unknown interim answer": b"HTTP/1.1 199 Wait\r\nContent-Length: 5\r\n\r\n" + answer(),
    "no reason": answer(status=b"HTTP/1.1 200\r\n"),
    "no space before the reason": answer(status=b"HTTP/1.1 200OK\r\n"),
    "non-ASCII reason": answer(status="HTTP/1.1 200 V redu, čeprav\r\n".encode()),
    "spaces in the status line": answer(status=b"HTTP/1.1   200   OK \r\n"),
    "tab in the status line": answer(status=b"HTTP/1.1\t200\tOK\r\n"),
    "lower-case protocol": answer(status=b"http/1.1 200 ok\r\n"),
    "HTTP/1.0": answer(status=b"HTTP/1.0 200 OK\r\n", framing=b""),
    "HTTP/1": answer(status=b"HTTP/1 200 OK\r\n"),
    "HTTP/1.2": answer(status=b"HTTP/1.2 200 OK\r\n"),
    "HTTP/2": answer(status=b"HTTP/2 200\r\n"),
    "HTTP/2.0": answer(status=b"HTTP/2.0 200 OK\r\n"),
    "no version": answer(status=b"HTTP 200 OK\r\n"),
    "no status": answer(status=b"HTTP/1.1\r\n"),
    "a word for the status": answer(status=b"HTTP/1.1 OK\r\n"),
    "empty lines first": b"\r\n\r\n" + answer(),
    "byte order mark first": b"\xef\xbb\xbf" + answer(),
    "404": answer(status=b"HTTP/1.1 404 Not Found\r\n"),
    "999": answer(status=b"HTTP/1.1 999 Request denied\r\n"),
    "404.1": answer(status=b"HTTP/1.1 404.1 Not Found\r\n"),
    "no length": answer(framing=b""),
    "length twice": answer(LENGTH),
    "length as a list": length(b"N, N"),
    "length with zeros": length(b"00N"),
    "length with a plus": length(b"+5"),
    "negative length": length(b"-1"),
    "a word for the length": length(b"unknown"),
    "length with a unit": length(b"5 bytes"),
    "empty length": length(b""),
    "length past 64 bits": length(b"9" * 30),
    "bytes after the length": answer(body=PACKED + b"\r\n<!-- cached -->"),
    "length of the unpacked body": length(b"%d" % len(PAGE * 2)),
    "length of the body before packing": answer(
        framing=b"Content-Length: %d\r\n" % len(PAGE + b" " * 999), body=gzip.compress(PAGE + b" " * 999)
    ),
    "length too great for a plain page": answer(
        headers=TYPE, framing=b"Content-Length: 999\r\n", body=PAGE + b"</html>\n"
    ),
    "chunks": chunked(chunks()),
    "chunks and a wrong length": chunked(chunks(), b"Content-Length: 5\r\n" + CHUNKED),
    "chunks and two lengths": chunked(chunks(), b"Content-Length: 5\r\n" + LENGTH + CHUNKED),
    "chunked twice": chunked(chunks(), CHUNKED * 2),
    "chunked in a list": chunked(chunks(), b"Transfer-Encoding: identity, Chunked\r\n"),
    "chunked in HTTP/1.0 is ignored": answer(CHUNKED, status=b"HTTP/1.0 200 OK\r\n"),
    "unknown transfer coding": answer(b"Transfer-Encoding: binary\r\n"),
    "chunk extensions": chunked(chunks(b"%X;a=b")),
    "padded chunk sizes": chunked(chunks(b"%08x  ")),
    "chunks with bare LF": chunked(chunks(end=b"\n", last=b"0\n\n")),
    "trailers": chunked(chunks(last=b"0\r\nContent-Type: image/png\r\njunk\r\n\r\n")),
    "no line after the last chunk": chunked(chunks(last=b"0\r\n")),
    "no last chunk": chunked(chunks(last=b"")),
    "type twice": answer(b"Content-Type: text/plain\r\n"),
    "types in a list": answer(headers=b"Content-Type: text/plain, text/html\r\nContent-Encoding: gzip\r\n"),
    "empty second type": answer(headers=CODED + b"Content-Type:\r\n"),
    "no type": answer(headers=b"Content-Encoding: gzip\r\n"),
    "packed twice, on two lines": answer(b"Content-Encoding: gzip\r\n", framing=b"", body=gzip.compress(PACKED)),
    "a charset for the coding": answer(headers=TYPE + b"Content-Encoding: utf-8\r\n", framing=b"", body=PAGE),
    "gzip without its checksum": answer(framing=b"", body=PACKED[:-8]),
    "bytes after the gzip": answer(framing=b"", body=PACKED + b"\n<!-- cached -->"),
    "redirect with a malformed line": MOVED + b"junk\r\nLocation : /plain\r\nContent-Length: 0\r\n\r\n",
    "redirect in UTF-8": MOVED + "Location: /ÅŠ\r\n\r\n".encode(),
    "redirect in windows-1250": MOVED + "Location: /čaj\r\n\r\n".encode("cp1250"),
    "redirect twice": MOVED + b"Location: /plain\r\n" * 2 + b"\r\n",
    "redirect with a cut body": MOVED + b"Location: /plain\r\nContent-Length: 50\r\n\r\nMoved",
    "redirect with a cut head": MOVED + b"Location: /plain\r\n",
}
"""Chromium shows the page."""

REFUSED = {
    "nothing": b"",
    "another protocol": b"220 mail ready\r\n",
    "no head": PAGE,
    "five bytes first": b"12345" + answer(),
    "only an interim answer": HINTS,
    "cut head": OK + TYPE + b"Content-Le",
    "head of 300 kB": answer(b"X-Long: %b\r\n" % (b"a" * 300_000)),
    "NUL in a value": answer(b"X-A: a\0b\r\n"),
    "two lengths": answer(b"Content-Length: 5\r\n"),
    "two lengths in a list": length(b"5, N"),
    "two places to go": MOVED + b"Location: /plain\r\nLocation: /other\r\n\r\n",
    "cut body": answer()[:-40],
    "cut chunk": chunked(chunks()[:30]),
    "chunked, but not in chunks": chunked(PACKED),
    "chunk size with 0x": chunked(chunks(b"0x%x")),
    "chunk longer than its size": chunked(b"5\r\n" + PACKED + b"\r\n0\r\n\r\n"),
}
"""Chromium shows an error, or only a part of the page."""

ANSWERS = SHOWN | REFUSED
PATHS = {name: f"/{number}" for number, name in enumerate(ANSWERS)}
TARGETS = ("/plain", "/%C3%85%C5%A0", "/%E8aj")


def serve(head):
    """Answer a request for one of `PATHS`, a redirect's target, or `/`, a page with a frame for each answer."""
    path = head.split(" ")[1] if head else ""
    frames = "".join(f'<iframe title="{name}" src="{PATHS[name]}"></iframe>' for name in ANSWERS)
    others = {"/": OK + TYPE + b"\r\n" + frames.encode()} | dict.fromkeys(TARGETS, answer())
    return ({PATHS[name]: sent for name, sent in ANSWERS.items()} | others).get(path, b"")
