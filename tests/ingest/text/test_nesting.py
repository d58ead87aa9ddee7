import pytest

from ingest.exceptions import Refusal
from ingest.text.html import parse, read_html

TEXT = "<nav><a href=/>Domov</a></nav>" + "<p>Lipa cveti v parku.</p>" * 3000


def read(html):
    return read_html(html, parse(html))


@pytest.mark.parametrize("tag", ["div", "ARTICLE"])
def test_a_deep_and_long_page_is_all_main_text(tag):
    assert read(f"<{tag}>" * 40 + TEXT).rest == "Domov"
    deep = read(f"<{tag}>" * 3000 + TEXT)
    assert (deep.main.count("Lipa"), deep.rest) == (3000, "")


def test_many_shallow_divs_are_weighed_as_usual():
    assert read("<div></div>" * 3000 + TEXT).rest == "Domov"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<span>" * 30_000 + "</x>" * 30_000, "nested"),
        ("<div>" * 3000 + "<p>" * 400_000, "nested"),
        ("".join(f"<p><b id={number}>x</p>" for number in range(3000)), "nested"),
        ("<p " + " ".join(f"a{number}=1" for number in range(30_000)) + ">", "attributes"),
    ],
    ids=["stray end tags", "depth times tags", "unclosed formatting", "attributes"],
)
def test_markup_that_the_parser_would_take_long_over_is_refused(html, cause):
    with pytest.raises(Refusal, match=cause):
        parse(html)


@pytest.mark.parametrize(
    "long",
    [
        "<script>" + "if(a<b c)'<div>';" * 30_000 + "</script>",
        f'<img alt="{"x " * 100_000}">',
        "<svg>" + "<path/>" * 30_000,
    ],
    ids=["script", "attribute", "drawing"],
)
def test_what_only_looks_like_such_markup_is_read(long):
    assert read(f"<p>Lipa</p>{long}").main == "Lipa"


def test_a_very_long_list_of_options_stays_as_it_was_written():
    tree = parse("<select name=a>" + "<option>x" * 2000 + "</select><select multiple></select>")
    assert [select.attrs for select in tree.body.query_selector_all("select")[:]] == [("name",), ("multiple",)]
