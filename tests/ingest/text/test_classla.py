"""The real classla, in its own environment, with tiny models trained here."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from ingest.archive.models import Document
from ingest.exceptions import Unavailable
from ingest.pipeline.health import check_analyser
from ingest.text.analysis import analyse, guess_lemma
from ingest.text.content import Content
from tests.needs import shared_data, tool
from tests.warcs import response, write

MANAGE = Path(__file__).parents[3] / "manage.py"


@pytest.fixture
def hramba(tmp_path):
    def run(*arguments, models, text=""):
        own = {
            "HRAMBA_HOME": str(tmp_path / "home"),
            "HRAMBA_ANALYSER": "classla",
            "HRAMBA_CLASSLA_MODELS": str(models),
        }
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("HRAMBA", "DJANGO"))}
        command = [tool("classla/bin/python"), MANAGE, *arguments]
        return subprocess.run(command, env=environment | own, input=text, capture_output=True, text=True, timeout=300)

    return run


def test_lemmas_and_content_words_come_from_classla_and_documents_record_it(hramba, tmp_path):
    text = "Ljudje so (tudi v gledališču) rekli: »To je dobro!« Potem so odšli domov."
    models, treebank = tmp_path / "models", shared_data("slovene/ud/sl_ssj-ud-dev.conllu.gz")
    command = [tool("classla/bin/python"), Path(__file__).with_name("tiny_classla.py"), treebank, models, text]
    trained = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert trained.returncode == 0, trained.stderr
    tagged = [word for word in json.loads(trained.stdout.splitlines()[-1]) if word[0].isalpha()]

    words, nothing = map(json.loads, hramba("lemmatize", models=models, text=f"{text}\n\n").stdout.splitlines())
    assert nothing == []
    assert [word["content"] for word in words] == [tag in ("NOUN", "PROPN", "ADJ", "VERB") for *_, tag in tagged]
    plain = [word.lemma for word in analyse(text, "sl")]
    expected = [lemma.lower() if lemma.isalpha() else other for (_, lemma, _), other in zip(tagged, plain, strict=True)]
    assert [word["lemma"] for word in words] == expected != plain

    write(tmp_path / "a.warc", response("https://example.si/", f"<title>Večer</title><p>{text}</p>"))
    done = hramba("ingest", tmp_path / "a.warc", "--workers=1", models=models)
    assert done.returncode == 0, done.stderr
    with closing(sqlite3.connect(tmp_path / "home" / "hramba.sqlite3")) as database:
        [(analyser, packed)] = database.execute(f"SELECT analyser, content FROM {Document._meta.db_table}")
    assert (analyser, Content.unpack(packed).main.lemmas.split()) == ("classla", expected)


def test_missing_models_say_how_to_get_them(hramba, tmp_path):
    done = hramba("lemmatize", models=tmp_path / "none", text="beseda\n")
    assert done.returncode == 1
    assert "classla.download('sl'" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_missing_package_says_how_to_get_it_and_queries_do_not_need_it(settings):
    settings.HRAMBA_ANALYSER = "classla"
    with pytest.raises(Unavailable, match=r"hramba\[classla\]"):
        analyse("beseda", "sl")
    assert not check_analyser().ok
    assert guess_lemma("besede", "sl") == "beseda"
