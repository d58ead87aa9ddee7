import numpy as np
import pytest
from django.core.management import CommandError

from classify.udc.current_classifier import check_model, current_classifier, models_folder
from ingest.jobs.models import Job
from tests.subjects import BEES, INVENTED, invented_records, json_lines


@pytest.fixture
def trained(udc):
    udc("import", json_lines(invented_records()).encode())
    return udc("train").json


def test_a_model_learns_classes_that_the_scheme_lacks(trained, udc, suggested):
    assert trained["adopted"]
    first = suggested("Velmorska kastrina")[0]
    assert first["notation"] == "894.541"
    assert first["words"]
    assert suggested("fintrola holmetra", "--depth", "3")[0]["notation"] == "65.0"
    scores = udc("eval", json_lines(invented_records(30, seed=1)).encode()).json
    assert (scores["model"], scores["depths"]["4"]["first"]) == (trained["version"], 1)


def test_a_model_of_a_few_subjects_leaves_the_others_to_the_outline(trained, suggested):
    assert suggested("Nogometaš je dal gol na nogometni tekmi")[0]["notation"].startswith("796")


def test_the_model_is_stored_without_pickle(trained):
    [path] = models_folder().iterdir()
    with np.load(path, allow_pickle=False) as stored:
        assert all(stored[name].dtype != object for name in stored.files)


def test_a_model_that_scores_worse_is_not_used(udc):
    udc("import", json_lines(invented_records(30)).encode())
    good = udc("train").json
    # Each of these has a word of its own, so a model of them alone knows nothing of those held aside.
    sparse = [{"title": word, "udc": [notation]} for notation, words in INVENTED.items() for word in words.split()]
    udc("import", "--replace", json_lines(sparse).encode())
    worse = udc("train").json
    assert worse["score"] < worse["former_score"]
    assert not worse["adopted"]
    assert current_classifier().version == good["version"]


def test_training_again_on_the_same_records_gives_the_same_score(trained, udc):
    again = udc("train").json
    assert again["score"] == again["former_score"] == trained["score"]
    assert current_classifier().version == again["version"] > trained["version"]


def test_a_record_imported_after_training_counts_at_once(trained, udc, suggested):
    udc("import", b"title,udc\nZorbax frunda mirgolec,902\n")
    assert suggested("Frunda in zorbax")[0]["notation"] == "902"


def test_a_new_edition_shifts_no_learnt_class(trained, udc, suggested):
    def firsts():
        return [suggested(words)[0]["notation"] for words in INVENTED.values()]

    assert firsts() == list(INVENTED)
    udc("load", "notation,caption\n001,Prvi\n638.1,Reja čebel\n".encode())
    assert firsts() == list(INVENTED)


def test_with_a_damaged_model_suggestions_go_on_and_training_mends_it(trained, udc, suggested):
    [path] = models_folder().iterdir()
    path.write_bytes(path.read_bytes()[:1000])
    assert not check_model().ok
    assert suggested("", text=BEES)[0]["notation"] == "638.1"
    assert udc("train").json["adopted"]
    assert check_model().ok


@pytest.mark.parametrize("options", [(), ("--queue",)])
def test_training_without_records_says_what_to_do_and_leaves_no_job(udc, options):
    with pytest.raises(CommandError, match="hramba udc import"):
        udc("train", *options)
    assert not Job.objects.exists()


def test_records_of_one_class_only_can_be_trained_on(udc, suggested):
    udc("import", json_lines(record | {"udc": ["6"]} for record in invented_records(12)).encode())
    udc("train")
    assert suggested("velmora kastrin")[0]["notation"] == "6"


def test_a_model_whose_file_is_put_back_is_used_again(trained):
    [path] = models_folder().iterdir()
    aside = path.rename(path.with_suffix(".aside"))
    assert current_classifier().version is None
    aside.rename(path)
    assert current_classifier().version == trained["version"]
