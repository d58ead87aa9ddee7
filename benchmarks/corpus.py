"""Seeded, made-up crawls of any size. The words are invented, but inflect and are spread as Slovene's are."""

import gzip
import random
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

STEMS = 60_000
TOPICS = 500
SITES = 400
ENDINGS = ("a", "e", "i", "o", "ah", "ami", "am")
SMALL_WORDS = [
    "je",
    "in",
    "se",
    "v",
    "na",
    "da",
    "za",
    "so",
    "ki",
    "pa",
    "z",
    "tudi",
    "bi",
    "po",
    "ne",
    "bo",
    "o",
    "od",
    "pri",
    "ali",
    "kot",
    "že",
    "še",
    "med",
    "lahko",
]
FIRST_DAY = datetime(2010, 1, 1, tzinfo=UTC)
PLAIN = str.maketrans("čšž", "csz")


def _stems() -> list[str]:
    chance = random.Random(0)
    syllables = [first + vowel for first in (*"bcčdgjklmnprsštvzž", "pr", "st", "kr", "sl", "dr") for vowel in "aeiou"]
    made = (
        "".join(chance.choices(syllables, k=chance.randint(2, 3))) + chance.choice("cknlvt") for _ in range(2 * STEMS)
    )
    return list(dict.fromkeys(made))[:STEMS]


WORDS = _stems()
"""From the commonest to the rarest, by Zipf's law."""
_SHARES = list(accumulate(1 / (rank + 3) for rank in range(STEMS)))


def page_url(number: int) -> str:
    return f"https://www.stran{number % SITES}.example/{WORDS[number % 11]}a/{number}.html"


def write_pages(path: Path, count: int) -> Path:
    """Pages of about 300 words on one of 500 topics, with a menu and a footer, on 400 sites."""
    chance = random.Random(1)
    return _write(path, (_response(page_url(at), chance, "text/html", _page(at, chance)) for at in range(count)))


def write_recrawls(path: Path, count: int) -> Path:
    """The same kind of pages, on a third as many sites of very unequal size. A fifth are captured three times."""
    chance = random.Random(5)

    def captures(number: int) -> Iterator[bytes]:
        site = int((count // 3) ** chance.random()) if number % 2 else chance.randrange(count // 3)
        url = f"https://www.{WORDS[site].translate(PLAIN)}{site}.example/{WORDS[number % 11]}a/{number}.html"
        body = _page(number, chance)
        return (_response(url, chance, "text/html", body) for _ in range(1 if number % 5 else 3))

    return _write(path, (record for number in range(count) for record in captures(number)))


def write_pictures(path: Path, count: int) -> Path:
    chance = random.Random(2)
    urls = (f"https://www.stran{at % SITES}.example/slike/{WORDS[at % STEMS]}-{at}.png" for at in range(count))
    return _write(path, (_response(url, chance, "image/png", chance.randbytes(20_000)) for url in urls))


def write_huge_page(path: Path, size: int) -> Path:
    """One record of `size` bytes of HTML."""
    chance = random.Random(3)
    piece = b"".join(_page(at, chance) for at in range(200))
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
    times = -(-size // len(piece))
    with path.open("wb") as stream:
        stream.write(_warc_head(page_url(0), chance, len(head) + times * len(piece)) + head)
        stream.writelines(piece for _ in range(times))
        stream.write(b"\r\n\r\n")
    return path


def queries(count: int) -> Iterator[str]:
    """Common and rare words, pairs, phrases and filters, in any form and half of them without carons."""
    chance = random.Random(4)
    shapes = ("{0}", "{0}", "{0}", "{0} {1}", "{0} {1}", '"{0} {1}"', "{0} OR {1}", "{0} -{1}", "{0} from:2015 to:2018")
    for _ in range(count):
        words = [stem + chance.choice(ENDINGS) for stem in chance.choices(WORDS, cum_weights=_SHARES, k=2)]
        query = chance.choice(shapes).format(*words)
        yield query.translate(PLAIN) if chance.random() < 0.5 else query


def _page(number: int, chance: random.Random) -> bytes:
    first = 1000 + 40 * chance.randrange(TOPICS)
    topic = WORDS[first : first + 40]

    def words(count: int) -> str:
        stems = chance.choices(WORDS, cum_weights=_SHARES, k=count // 2) + chance.choices(topic, k=count // 6 + 1)
        mixed = [*map(str.__add__, stems, chance.choices(ENDINGS, k=count)), *chance.choices(SMALL_WORDS, k=count // 3)]
        return " ".join(sorted(mixed, key=lambda _word: chance.random())).capitalize()

    menu = "".join(f'<li><a href="/{stem}a/">{stem}a</a>' for stem in WORDS[2000 + number % SITES :: 5000])
    text = "".join(f"<p>{words(50)}.</p>" for _ in range(chance.randint(2, 10)))
    title = words(6)
    return (
        f'<!doctype html><html lang="sl"><meta charset="utf-8"><title>{title}</title><nav><ul>{menu}</ul></nav>'
        f"<article><h1>{title}</h1>{text}</article><footer>Stran {number % SITES}. Vse pravice pridržane.</footer>"
    ).encode()


def _warc_head(url: str, chance: random.Random, length: int) -> bytes:
    time = FIRST_DAY + timedelta(seconds=chance.randrange(15 * 365 * 86400))
    return (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:{uuid.UUID(int=chance.getrandbits(128))}>\r\n"
        f"WARC-Date: {time:%Y-%m-%dT%H:%M:%SZ}\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def _response(url: str, chance: random.Random, media_type: str, body: bytes) -> bytes:
    block = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
    return _warc_head(url, chance, len(block)) + block + b"\r\n\r\n"


def _write(path: Path, records: Iterable[bytes]) -> Path:
    with path.open("wb") as stream:
        stream.writelines(gzip.compress(record, mtime=0) for record in records)
    return path
