from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.text.html import parse
from ingest.warc.urls import ascii_url
from perma.replay.html_rewriter import make_still, serialised
from perma.replay.quotes import ANCHOR, mark_quote
from perma.replay.url_rewriter import UrlRewriter, srcset_candidates


def still(html, held=set, encoding="utf-8"):
    tree = parse(html)
    make_still(tree, UrlRewriter("https://x.si/a/page", lambda url, use: f"/{use.name}/{url}", encoding), held)
    return parse(serialised(tree, html))


def value(tree, selector, attribute):
    return tree.document.query_selector(selector).getattr(attribute)


@pytest.mark.parametrize(
    ("html", "selector", "attribute", "expected"),
    [
        ('<a href="b?c=1&amp;d#e">', "a", "href", "/LINK/https://x.si/a/b?c=1&d#e"),
        ('<a href="b" target="_blank">', "a", "target", "_top"),
        ('<a href="page#part">', "a", "href", "#part"),
        ('<a href="//X.si:443/a/./p%61ge?#part">', "a", "href", "#part"),
        ('<a href="page?b#part">', "a", "href", "/LINK/https://x.si/a/page?b#part"),
        ('<a href="mailto:a@x.si">', "a", "href", "mailto:a@x.si"),
        ('<a href=" jAva\nscript:alert(1)">', "a", "href", "#"),
        ('<a href="http://[">', "a", "href", "#"),
        ('<a href="\\\\y.si\\b">', "a", "href", "/LINK/https://y.si/b"),
        ('<img src="b.png"><base href="//cdn.x.si/c/">', "img", "src", "/MEDIA/https://cdn.x.si/c/b.png"),
        ('<img src="spacer.gif" data-src="č.png">', "img", "src", "/MEDIA/https://x.si/a/%C4%8D.png"),
        ('<img src="b.png" data-lazy="true">', "img", "src", "/MEDIA/https://x.si/a/b.png"),
        ('<img src="b.png" data-original="1" data-lazy="c.png">', "img", "src", "/MEDIA/https://x.si/a/c.png"),
        ("<noscript><img src=b></noscript>", "img", "src", "/MEDIA/https://x.si/a/b"),
        ("<body background=b>", "body", "background", "/MEDIA/https://x.si/a/b"),
        ("<video poster=b>", "video", "poster", "/MEDIA/https://x.si/a/b"),
        ('<svg><image xlink:href="b"/></svg>', "image", "xlink:href", "/MEDIA/https://x.si/a/b"),
        ("<frameset><frame src=b></frameset>", "frame", "src", "/FRAME/https://x.si/a/b"),
        ('<p style="background:url(b)">', "p", "style", 'background:url("/MEDIA/https://x.si/a/b")'),
        ("<link rel=STYLESHEET href=b integrity=c crossorigin>", "link", "href", "/STYLE/https://x.si/a/b"),
        ("<link rel=stylesheet href=b integrity=c>", "link", "integrity", None),
        ("<link rel=preload as=style href=b onload=x>", "link", "rel", "stylesheet"),
        ("<link rel=stylesheet media=print href=b onload=\"this.media='all'\">", "link", "media", "all"),
        ("<meta http-equiv=Refresh content=\"0; URL='b'\">", "a", "href", "/LINK/https://x.si/a/b"),
        ("<p onclick=x>", "p", "onclick", None),
    ],
)
def test_markup_is_rewritten(html, selector, attribute, expected):
    assert value(still(html), selector, attribute) == expected


def test_nothing_is_left_that_runs_or_reaches_out():
    tree = still(
        '<meta http-equiv=content-security-policy content="img-src none"><meta charset=cp1250><base href=/>'
        "<link rel=preconnect href=//y.si><link rel=dns-prefetch href=//y.si><script>a</script><svg><script>b</script>"
    )
    assert not tree.document.query_selector_all("meta, base, link, script")


def test_a_document_inside_an_attribute_is_rewritten_too():
    inner = value(still('<iframe srcdoc="<img src=b><script>c</script>"></iframe>'), "iframe", "srcdoc")
    assert '<img src="/MEDIA/https://x.si/a/b">' in inner
    assert "script" not in inner


def test_a_query_is_spelled_in_the_encoding_of_its_page():
    assert value(still('<a href="č?q=č">', encoding="windows-1250"), "a", "href").endswith("/%C4%8D?q=%E8")


def test_an_address_in_a_srcset_may_hold_commas():
    assert srcset_candidates("a,b.png 1x,c.png, d,e.png  2x ,") == [("a,b.png", "1x"), ("c.png", ""), ("d,e.png", "2x")]


def test_only_the_captured_sizes_of_a_picture_are_offered():
    tree = still('<img src=s srcset="m 2x, w,1 3x">', held=lambda urls: urls & {"https://x.si/a/w,1"})
    assert value(tree, "img", "srcset") == "/MEDIA/https://x.si/a/w,1 3x"
    assert value(tree, "img", "src") == "/MEDIA/https://x.si/a/w,1"


@pytest.mark.parametrize("doctype", ["", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">'])
def test_an_old_page_keeps_its_layout_mode(doctype):
    assert serialised(parse(f"{doctype}<p>"), f"{doctype}<p>").startswith(f"{doctype}<html>")


@given(st.text("ahtps:/\\.?#[]%@ \n\0č&;", max_size=20), st.sampled_from(["", "http://", "//", "/"]))
def test_no_reference_leads_to_the_live_web(text, start):
    tree = still(f'<base href="{text}"><a href="{start}{text}"></a><img src="{start}{text}" srcset="{text}">')
    for found in (value(tree, "a", "href"), value(tree, "img", "src")):
        assert found.startswith(("/LINK/", "/MEDIA/", "#", "about:")) or not found


@pytest.mark.parametrize(
    ("quote", "marked"),
    [
        ("lutkovnem gledališču", ["lutkovnem ", "gledališču"]),
        ("„LUTKOVNEM  gledaliscu“", ["lutkovnem ", "gledališču"]),
        ("Predstava […] je uspela", ["Predstava", "je uspela"]),
        ("uspela. Druga", ["uspela.", "Druga"]),
        ("skrito", []),
        ("je uspela … Predstava", []),
        ("…", []),
    ],
)
def test_a_quoted_passage_is_marked(quote, marked):
    html = "<style>skrito</style><p>Predstava v lutkovnem <b>gledališču</b> je uspela.</p> <p>Druga ne.</p>"
    tree = parse(html)
    assert mark_quote(tree, quote) == bool(marked)
    assert [mark.text for mark in tree.document.query_selector_all("mark")[:]] == marked
    assert len(tree.document.query_selector_all(f"#{ANCHOR}")) == bool(marked)
    assert tree.body.text == parse(html).body.text


@pytest.mark.parametrize("content", ["30", "30; ", "30; URL=", "30;url= "])
def test_a_page_that_only_reloads_itself_offers_no_way_onward(content):
    assert not still(f'<meta http-equiv=refresh content="{content}"><p>').document.query_selector_all("a")


@settings(max_examples=500)
@given(
    st.sampled_from(["https://x.si", "http://x.si/a//b/c;d?e/f", "https://x.si/a/../č/", "ftp://x.si/a/"]),
    st.lists(st.sampled_from([*"/.?;:=a1č", "//", "../", "./", "http://y.si", "https://y.si/", "b.html"]), max_size=6),
)
def test_a_reference_is_resolved_as_the_standard_library_does(base, parts):
    expected = ascii_url(urljoin(base, reference := "".join(parts)))
    is_archived = expected.startswith(("http:", "https:", "ftp:"))
    assert UrlRewriter(base, print).absolute(reference) == (expected if is_archived else None)


def test_what_a_shadow_root_holds_is_rewritten_too():
    inner = "<link rel=preconnect href=//y.si><script>a()</script><style>:not(:defined){background:url(b)}</style>"
    tree = parse(f"<x-a><template shadowrootmode=closed><x-b><template shadowrootmode=open>{inner}<a href=c>c</a>")
    make_still(tree, UrlRewriter("https://x.si/", lambda url, role: f"/{role.name}/{url}"), set)
    assert (
        '<template shadowrootmode="closed"><x-b><template shadowrootmode="open">'
        '<style>:not(:nth-child(n)){background:url("/MEDIA/https://x.si/b")}</style>'
        '<a href="/LINK/https://x.si/c" target="_top">c</a></template></x-b></template>'
    ) in serialised(tree, "")
