import io
import json
import sys
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from tests.subjects import json_lines


@pytest.fixture
def udc(db, monkeypatch, tmp_path):
    """A function that runs `hramba udc … --json`. Bytes among the arguments are written to files."""

    def run(*arguments, input="", status=0):
        arguments, out, err = list(arguments), io.StringIO(), io.StringIO()
        for place, argument in enumerate(arguments):
            if isinstance(argument, bytes):
                arguments[place] = tmp_path / f"file-{place}"
                arguments[place].write_bytes(argument)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        ended = 0
        try:
            call_command("udc", *map(str, arguments), "--json", stdout=out, stderr=err)
        except SystemExit as exit:
            ended = exit.code
        assert ended == status, err.getvalue()
        lines = [json.loads(line) for line in out.getvalue().splitlines()]
        return SimpleNamespace(lines=lines, json=lines[0] if lines else None, errors=err.getvalue())

    return run


@pytest.fixture
def suggested(udc):
    """The suggestions for one title."""

    def suggest(title, *options, text="", lang="sl"):
        return udc("suggest", *options, input=json_lines([{"title": title, "text": text, "lang": lang}])).json

    return suggest
