import random

from ingest.text.html import parse
from ingest.text.pages import extract_page
from ingest.text.shadow_dom import MAX_DEPTH, flatten, open_shadow_roots, with_templates


def host(shadow, light=""):
    return f'<x-a><template shadowrootmode="open">{shadow}</template>{light}</x-a>'


def words_of(html):
    text = extract_page(html.encode(), url="https://x.si/", content_type="text/html").text
    return f"{text.main} {text.rest}".split()


def nested(chance, words, depth=0):
    """Return random markup that shows the words in their order."""
    if len(words) < 3 or depth > 5:
        return " ".join(words) + " "
    first, second = sorted(chance.sample(range(1, len(words)), 2))
    before, slotted, after = (
        nested(chance, part, depth + 1) for part in (words[:first], words[first:second], words[second:])
    )
    name = chance.choice(["", "a"])
    return host(
        f'{before}<slot name="{name}">no</slot> {after}', f'<i slot=b>no</i><span slot="{name}">{slotted}</span>'
    )


def test_text_is_read_in_the_order_in_which_it_is_shown():
    chance, words = random.Random(16), [f"w{number}" for number in range(25)]
    for _page in range(40):
        assert words_of(f"<p>{nested(chance, words)}") == words


def test_an_empty_slot_shows_its_own_text_and_a_slot_may_be_passed_on():
    assert words_of(host(host("<p>ena <slot></slot>", "<slot></slot>") + "<slot name=x>tri</slot>", "dve")) == [
        "ena",
        "dve",
        "tri",
    ]


def test_opened_roots_are_written_as_they_were():
    html = "<p>" + host("<style>p{}</style><p>a</p>" + host("<style>b{}</style><td>b</td>"), "c") + "</p>"
    open_shadow_roots(tree := parse(html))
    assert with_templates(tree.body.inner_html) == html


def test_roots_nested_past_the_limit_are_dropped():
    tree = parse("<x-a><template shadowrootmode=open>" * 500)
    assert len(open_shadow_roots(tree)) == MAX_DEPTH and "<template" not in tree.document.html


def test_no_tangle_of_tags_leaves_a_root_unopened():
    chance = random.Random(4)
    tags = "<template~shadowrootmode=open> <template~shadowrootmode> </template> <slot> <slot~name=a> <b~slot=a> <x-a>"
    tags += " </x-a> <svg> <table> <tr> <td> <select> <p> <head> <frameset> <hramba-shadow-root> word"
    for _page in range(500):
        flatten(tree := parse("".join(chance.choices(tags.split(), k=14)).replace("~", " ")))
        assert tree.document.query_selector("template[shadowrootmode]") is None
