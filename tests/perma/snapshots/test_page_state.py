"""Which placeholders a browser takes for a page that is still loading."""

from perma.snapshots.page_scripts import script
from perma.snapshots.settling import STATE_ARGUMENTS, Loading

TEXT = "<p>V lutkovnem gledališču so pripravili novo predstavo za najmlajše gledalce in njihove starše.</p>"
LONG = TEXT * 15
BOX = "width:40px;height:40px;background:grey"
TURNS = "<style>@keyframes turn { to { rotate: 1turn } }</style>"
SAYINGS = (
    "Loading…", "Loading", "Loading, please wait", "Loading the article...", "Please wait", "Loading 45 %",
    "Nalaganje ...", "Nalagam vsebino…", "Stran se nalaga", "Prosimo, počakajte.", "<span>Nalaganje</span><b>…</b>",
)  # fmt: skip
PAGES = {
    Loading.PAGE: [
        *(f"{TEXT}<div>{words}</div>" for words in SAYINGS),
        f"<nav>{LONG}</nav><div class=css-loadingSpinner style='{BOX}'></div>",
        f"<div class=card-skeleton><div style='{BOX}'></div></div>",
        f"{TURNS}<div style='{BOX};animation:turn 1s infinite'></div>",
        "<main aria-busy=true style=height:99px></main>",
        "<progress></progress>",
        "<h1>Loading</h1>",
        "<x-a><template shadowrootmode=open><p>Loading…</template></x-a>",
        f"{LONG}<div id=preloader style='position:fixed;inset:0;background:#fff'></div>",
    ],
    Loading.FIRST_SCREEN: [f"<p>Loading…</p>{LONG}"],
    Loading.FURTHER_DOWN: [f"{LONG * 4}<p>Loading…</p>"],
    Loading.ASIDE: [f"{TEXT}<aside>Loading…</aside>", f"<div class=spinner style='{BOX}'></div>{LONG}"],
    Loading.NOTHING: [
        f"<h1>Loading</h1>{TEXT * 3}",
        "<p>Loading the ship took three days.</p><p>Nalaganje tovora</p>",
        "<p>The screen said <i>Loading…</i> for an hour.</p><pre>Loading...</pre><button>Loading…</button>",
        f"<p hidden>Loading…</p><p style=opacity:0>Loading…</p><p style=visibility:hidden>Loading…</p>{TEXT}",
        f"<div class=uploader style='{BOX}'></div><div class=loader style=height:40px></div>{TEXT}",
        f"<div class=loading>{TEXT}</div><progress value=1></progress>",
        f"{TURNS}<div style='{BOX};animation:turn 1s infinite'></div>{LONG}",
    ],
}


def test_placeholders_are_told_from_pages_that_speak_of_loading(page):
    page.evaluate(script("page_hooks"))

    def loading_in(html):
        page.evaluate("html => document.body.setHTMLUnsafe(html)", html)
        return Loading(page.evaluate(script("page_state"), STATE_ARGUMENTS)["loading"])

    expected = {html: loading for loading, pages in PAGES.items() for html in pages}
    assert {html: found for html in expected if (found := loading_in(html)) != expected[html]} == {}
