"""Made-up pages on three subjects, for studies."""

import random

from tests import warcs

WORDS = {
    "čebele": "čebela panj med matica satje vosek roj cvet čebelar paša trot propolis akacija lipa kostanj nektar",
    "kolesa": "kolo veriga zavora pedal sedlo guma dirka klanec čelada krmilo okvir prestava kolesar etapa cesta cilj",
    "lutke": "lutka oder predstava igralec zavesa režiser pravljica gledalec marioneta luč glasba vloga maska nit",
}


def text_on(topic, seed=0):
    """Its subject's first word three times, and a chance half of the others."""
    first, *others = WORDS[topic].split()
    return " ".join(
        [first] * 3 + random.Random(f"{topic} {seed}").sample(others, 8) + [f"beseda{chr(97 + seed % 26)}x"]
    )


def page(url, text, **response):
    return warcs.response(
        url, f"<title>Stran</title><nav>Domov jedilnik</nav><article><p>{text}</p></article>", **response
    )


def pages_on(topic, site, count, first=0):
    return [page(f"https://{site}/{seed}", text_on(topic, seed)) for seed in range(first, first + count)]
