"""The reference pages name every command, option, setting and route, and no link in the docs is broken."""

import argparse
import re
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from ingest.jobs.registry import consumers
from portal.cli import commands
from tests.routes import all_routes

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def doc(name):
    return (ROOT / "docs" / name).read_text()


def options_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from (name, *options_of(inner))
        elif action.help is not argparse.SUPPRESS:
            yield from (option for option in action.option_strings if option not in ("-h", "--help", "--json"))


def test_every_command_is_listed_with_all_its_options():
    rows = [line for line in doc("commands.md").splitlines() if line.startswith("| `")]
    assert {row.split("`")[1].split()[0] for row in rows} == set(commands())
    for name in commands():
        parser = load_command_class(get_commands()[name], name).create_parser("hramba", name)
        words = set(re.findall(r"[\w-]+", " ".join(row for row in rows if re.match(rf"\| `{name}\b", row))))
        assert set(options_of(parser)) <= words, name


def test_every_setting_is_listed():
    source = "".join((ROOT / "portal" / name).read_text() for name in ("settings.py", "environment.py"))
    read = set(re.findall(r'"(HRAMBA_\w+)"', source))
    assert set(re.findall(r"^\| `(HRAMBA_\w+)`", doc("settings.md"), re.MULTILINE)) == read


def test_every_route_is_listed():
    routes = {route.path for route in all_routes() if not route.path.startswith("/api/v1/")}
    assert routes <= set(re.findall(r"`(/[^`]*)`", doc("routes.md")))


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(re.findall(r"\]\(([^)#]+)", PAGES[0].read_text()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}, anchor


def test_the_architecture_page_names_real_files_and_every_outbox_consumer():
    page = doc("architecture.md")
    paths = re.findall(r"`((?:ingest|search|classify|perma|portal|tests)/[\w/.]*)`", page)
    assert len(paths) > 30 and [path for path in paths if not (ROOT / path).exists()] == []
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == set(consumers())
