"""Preparing models of each kind. Tiny ones with random weights are held to a plain NumPy transformer."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from ingest.exceptions import Refusal
from ingest.jobs.catch_up import catch_up
from search.meaning.embedder import embed
from search.meaning.manifest import Purpose
from search.meaning.model_folder import model_key, prepare
from search.meaning.models import PageVector
from tests.search.pages import page

WORDS = ["<s>", "<pad>", "</s>", "<unk>", "ask", "tell", "bees", "make", "honey", "the", "a"]
SIZE = 64


def write_model(folder, *, seed=0, family="bert", pooling="mean_tokens", modules=(), prompts=None):
    chance, own = np.random.default_rng(seed), "encoder.layer.0"
    tables = {"word": len(WORDS), "position": 140, "token_type": 1}
    weights = {f"embeddings.{name}_embeddings.weight": chance.normal(size=(n, SIZE)) for name, n in tables.items()}
    attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{own}.{name}.weight"] = chance.normal(size=(SIZE, SIZE)) / 8
        weights[f"{own}.{name}.bias"] = chance.normal(size=SIZE) / 8
    for name in ("embeddings", f"{own}.attention.output", f"{own}.output"):
        weights[f"{name}.LayerNorm.weight"] = 1 + chance.normal(size=SIZE) / 8
        weights[f"{name}.LayerNorm.bias"] = chance.normal(size=SIZE) / 8
    ends = {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]}
    vocabulary = {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "<unk>"}
    files = {
        "config.json": {"model_type": family, "hidden_act": "gelu", "hidden_size": SIZE, "layer_norm_eps": 1e-5}
        | {"num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 140, "pad_token_id": 1},
        "modules.json": [{"type": f"models.{name}", "path": name} for name in ("Transformer", "Pooling", *modules)],
        "Pooling/config.json": {f"pooling_mode_{pooling}": True},
        "config_sentence_transformers.json": {"prompts": prompts},
        "tokenizer.json": {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}}
        | {"post_processor": ends, "model": vocabulary},
    }
    (folder / "Pooling").mkdir(parents=True)
    for name, value in files.items():
        (folder / name).write_text(json.dumps(value))
    save_file({name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors")
    return weights


def states_of(text, weights, first_position):
    def linear(name, x):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [WORDS.index(word) for word in f"<s> {text} </s>".split()]
    word, place, kind = (weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type"))
    x = norm("embeddings", word[ids] + place[first_position:][: len(ids)] + kind[0])
    query, key, value = (linear(f"attention.self.{name}", x) for name in ("query", "key", "value"))
    attended = linear("attention.output.dense", softmax(query @ key.T / SIZE**0.5, axis=-1) @ value)
    x = norm("encoder.layer.0.attention.output", x + attended)
    inner = linear("intermediate.dense", x)
    return norm("encoder.layer.0.output", x + linear("output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))


@pytest.mark.parametrize(("family", "first", "pooling"), [("bert", 0, "mean_tokens"), ("xlm-roberta", 2, "cls_token")])
def test_a_model_gives_its_own_vectors_with_its_pooling_and_prompts(settings, tmp_path, family, first, pooling):
    weights = write_model(tmp_path, family=family, pooling=pooling, prompts={"query": "ask ", "passage": "tell "})
    settings.HRAMBA_EMBEDDING_MODEL = str(tmp_path)
    texts = ["honey", "the bees make a honey"]
    for purpose, prompt in ((Purpose.QUERY, "ask"), (Purpose.SENTENCE, "tell")):
        for text, vector in zip(texts, embed(texts, purpose, bulk=True), strict=True):
            states = states_of(f"{prompt} {text}", weights, first)
            expected = states[0] if pooling == "cls_token" else states.mean(axis=0)
            # Rounding to 8 bits costs up to 0.005 on a CPU without VNNI. A wrong prompt or position costs 0.02 or more.
            assert vector @ expected / np.linalg.norm(expected) > 0.99


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        ({"family": "mpnet"}, "model_type: mpnet"),
        ({"pooling": "max_tokens"}, "pooling"),
        ({"modules": ["Dense"]}, "Dense"),
    ],
)
def test_a_model_that_would_give_wrong_vectors_is_refused(settings, tmp_path, made, cause):
    write_model(tmp_path, **made)
    settings.HRAMBA_EMBEDDING_MODEL = str(tmp_path)
    with pytest.raises(Refusal, match=cause):
        prepare()


def test_damaged_weights_are_refused_and_nothing_is_fetched_when_fetching_is_off(settings, tmp_path):
    write_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut")
    settings.HRAMBA_EMBEDDING_MODEL, settings.HRAMBA_FETCH = str(tmp_path), "off"
    with pytest.raises(Refusal, match="cannot be read"):
        prepare()
    settings.HRAMBA_EMBEDDING_MODEL = "nobody/nothing"
    with pytest.raises(Refusal, match="HRAMBA_FETCH=off"):
        prepare()


def test_another_model_replaces_the_vectors(archive, settings, tmp_path, home):
    archive.add_records(page("bees", "bees make honey"))
    for seed in (1, 2):
        write_model(tmp_path / str(seed), seed=seed)
        settings.HRAMBA_EMBEDDING_MODEL = str(tmp_path / str(seed))
        catch_up(lambda done, total: None)
        assert PageVector.objects.get().model == model_key()
        assert [path.name for path in home.glob("index/*/*.vectors")] == [f"{model_key()}-{SIZE}.vectors"]
