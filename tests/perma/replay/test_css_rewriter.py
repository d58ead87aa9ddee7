import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from perma.replay.css_rewriter import rewrite_css
from perma.replay.url_rewriter import UrlRewriter, UrlRole

REWRITER = UrlRewriter("https://x.si/css/a.css", lambda url, use: f"/{use.name}/{url}")


@pytest.mark.parametrize(
    ("css", "rewritten"),
    [
        ("a{background:url(b.png)}", 'a{background:url("/MEDIA/https://x.si/css/b.png")}'),
        ("a{background:URL( '../b c.png' )}", 'a{background:URL( "/MEDIA/https://x.si/b%20c.png" )}'),
        (r"a{background:url(b\(1\).png)}", 'a{background:url("/MEDIA/https://x.si/css/b(1).png")}'),
        ('@import "b.css" print;', '@import "/STYLE/https://x.si/css/b.css" print;'),
        (
            "@import url(//y.si/b.css);a{b:url(c)}",
            '@import url("/STYLE/https://y.si/b.css");a{b:url("/MEDIA/https://x.si/css/c")}',
        ),
        (
            'a{b:image-set("c" 1x, "d" type("image/png"))}',
            'a{b:image-set("/MEDIA/https://x.si/css/c" 1x, "/MEDIA/https://x.si/css/d" type("image/png"))}',
        ),
        ("a{src:url(f.eot?#iefix) format('eot')}", "a{src:url(\"/MEDIA/https://x.si/css/f.eot#iefix\") format('eot')}"),
        ("a{b:url(javascript:x)}", 'a{b:url("about:blank")}'),
    ],
)
def test_addresses_lead_into_the_archive(css, rewritten):
    assert rewrite_css(css, REWRITER) == rewritten


@pytest.mark.parametrize(
    "css",
    [
        "/* url(a.png) */ a{*zoom:1;color:red\\9}",
        'a::after{content:"url(a.png)"}',
        "a{background:url(data:image/png;base64,AAAA);fill:url(#shade)}",
        "@namespace svg url(http://www.w3.org/2000/svg);",
        "a{b:myurl(c)}",
    ],
)
def test_what_is_no_address_stays_as_written(css):
    assert rewrite_css(css, REWRITER) == css


def addresses_by_tinycss2(nodes, in_url=False):
    for node in nodes:
        if node.type == "url" or (node.type == "string" and in_url):
            yield node.value
        elif node.type == "function":
            yield from addresses_by_tinycss2(node.arguments, node.lower_name == "url")
        elif node.type.endswith("block"):
            yield from addresses_by_tinycss2(node.content)


FRAGMENTS = [
    "url(",
    " url(a.png)",
    " url('b c')",
    '"',
    "'",
    "/*",
    "*/",
    ")",
    "(",
    "\n",
    " ",
    "\\)",
    '\\"',
    "\\41 ",
    "x",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_a_full_parser_finds_no_address_left_behind(css):
    found = addresses_by_tinycss2(tinycss2.parse_component_value_list(rewrite_css(css, REWRITER)))
    assert all(address.startswith("/MEDIA/") for address in found if address.strip())


@pytest.mark.parametrize("part", ["url(", "url(\\41", '"\\41', "/*", "url( ", "(", "@import '"])
def test_a_long_run_of_unclosed_tokens_does_not_hang(part):
    assert rewrite_css(
        "a{b:url(c)}" + part * 100_000, UrlRewriter("https://x.si/", lambda url, use: use.name)
    ).startswith(f'a{{b:url("{UrlRole.MEDIA.name}")}}')
