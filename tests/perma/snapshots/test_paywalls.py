import pytest

from perma.snapshots.quality_checks import quality_warnings
from perma.snapshots.static_content import appearance_of

SENTENCE = "Svet je na včerajšnji seji po dolgi razpravi sprejel proračun, ki največ denarja namenja šolam in cestam"
LEAD = f"<h1>Proračun je sprejet</h1><p>{SENTENCE}.</p>"
WHOLE = LEAD + f"<p>{SENTENCE}.</p>" * 35
PAID = '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'


def warnings_of(html):
    return quality_warnings(appearance_of(html), redirected=False, covered=0, loading=False)


@pytest.mark.parametrize(
    "notice",
    [
        "Subscribe to continue reading.",
        "To keep reading, log in or create an account",
        "<h2>Continue reading with a subscription</h2>",
        "This article is for subscribers only.",
        "This post is for paid subscribers",
        "The rest of this story is available to members.",
        "Unlock this article for €1",
        "<h2>Want to read more?</h2><p>Subscribe today.",
        "<h2>You have reached your limit of free articles</h2><a href=/s>Subscribe</a>",
        "<aside>Sign in to read the full story</aside>",
        "Celoten članek je na voljo le naročnikom.",
        "Vsebina je dostopna samo naročnikom",
        "Za nadaljevanje branja se prijavite ali sklenite naročnino.",
        "Za ogled celotnega članka potrebujete naročnino",
        "<h3>Želite prebrati celoten članek?</h3><button>Naročite se</button>",
        "Ta prispevek je plačljiv.",
        f"<p>{SENTENCE} …</p><a href=/n>Postanite naročnik</a>",
        f"{PAID}<p>Ste že naročnik? Prijava",
    ],
)
def test_a_stub_is_told(notice):
    assert warnings_of(f"<nav>Domov</nav><article>{LEAD}<div>{notice}</div></article>") == ["paywall"]


@pytest.mark.parametrize(
    "html",
    [
        LEAD + "<p>Subscribe now and get three months for €1. Already a subscriber? Sign in.",
        LEAD + "<p>Naročite se na Mestni list in berite vse članke brez omejitev.",
        LEAD + "<p>Subscribe to keep reading journalism that matters.",
        LEAD + "<p>Sign up for our newsletter to read the rest of our stories.",
        LEAD + "<p>This article is free for everyone, thanks to our subscribers.",
        LEAD + "<p>You have 2 free articles left. Subscribe to keep reading.",
        LEAD + "<p>Ta članek je brezplačen. Podprite nas z naročnino.",
        LEAD + "<div hidden>Subscribe to continue reading.</div>",
        LEAD + "<aside><a href=/d>Drugi članek</a> This article is for subscribers only.</aside>",
        LEAD + "<a href=/d>Continue reading</a><p>Subscribe</p>",
        LEAD + "<p>Readers now meet the words “subscribe to continue reading” everywhere.",
        LEAD + "<p>Subscribe to continue reading.</p>" + WHOLE,
        PAID + WHOLE + "<p>Ste že naročnik? Prijava",
        PAID + LEAD + "<footer>Naročnine</footer>",
        f"<p>{SENTENCE} …</p><p>Subscribe to read the full story</p>" * 5,
    ],
    ids=range(15),
)
def test_a_page_that_only_offers_a_subscription_is_not(html):
    assert warnings_of(html) == []
