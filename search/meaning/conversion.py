"""Converting a Sentence Transformers model to CTranslate2, with 8-bit weights. Its own converter needs PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from django.utils.translation import gettext as _
from safetensors import safe_open
from tokenizers import Tokenizer

from ingest.exceptions import Refusal
from search.meaning.manifest import Manifest

ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
ACTIVATIONS = {"gelu": Activation.GELU, "gelu_new": Activation.GELUTanh, "relu": Activation.RELU}
POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
MODULES = {"Transformer", "Pooling", "Normalize"}
WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"


class UnsupportedModel(Refusal):
    def __init__(self, feature: str) -> None:
        super().__init__(
            _(
                "Hramba cannot run this embedding model (%(feature)s). It takes Sentence Transformers models of the "
                "BERT and XLM-RoBERTa families, with mean or CLS pooling."
            )
            % {"feature": feature}
        )


def read_manifest(source: Path, key: str, name: str) -> Manifest:
    """Return how the model wants to be used, or refuse one that would not give its true vectors here."""
    for required in ("modules.json", "config.json", "tokenizer.json"):
        if not (source / required).is_file():
            raise UnsupportedModel(_("it has no %(file)s") % {"file": required})
    config = _json(source / "config.json")
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in _json(source / "modules.json")}
    pooling = _json(source / modules.get("Pooling", "") / "config.json")
    modes = [option for option, is_on in pooling.items() if option.startswith("pooling_mode_") and is_on]
    modes = [POOLINGS.get(mode, mode) for mode in modes] or [str(pooling.get("pooling_mode"))]
    for feature, value, known in (
        ("model_type", config.get("model_type"), ARCHITECTURES),
        ("hidden_act", config.get("hidden_act"), ACTIVATIONS),
        ("position_embedding_type", config.get("position_embedding_type", "absolute"), ["absolute"]),
        *(("module", module, MODULES) for module in modules),
        ("pooling", "+".join(modes), POOLINGS.values()),
        ("include_prompt", pooling.get("include_prompt", True), [True]),
    ):
        if value not in known:
            raise UnsupportedModel(f"{feature}: {value}")
    usage = _json(source / "sentence_bert_config.json")
    query_prompt, page_prompt = _prompts(_json(source / "config_sentence_transformers.json"), name)
    positions = config["max_position_embeddings"] - _first_position(config)
    return Manifest(
        key=key,
        name=name,
        dimensions=config["hidden_size"],
        pooling=modes[0],
        max_tokens=min(usage.get("max_seq_length") or positions, positions),
        lower_case=usage.get("do_lower_case", False),
        query_prompt=query_prompt,
        page_prompt=page_prompt,
    )


def convert(source: Path, target: Path) -> None:
    """Write the weights and the tokeniser into a folder."""
    if not (source / "model.safetensors").is_file():
        raise UnsupportedModel(_("it has no %(file)s") % {"file": "model.safetensors"})
    config = _json(source / "config.json")
    with safe_open(source / "model.safetensors", "numpy") as weights:
        spec = _spec(config, weights)
    # The encoder is given ids, so the vocabulary only has to be of the right length.
    spec.register_vocabulary(list(map(str, range(spec.get_vocabulary_size()))))
    spec.config.unk_token, spec.config.layer_norm_epsilon = "0", config["layer_norm_eps"]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))
    Tokenizer.from_file(str(source / "tokenizer.json")).compile()  # A damaged one is refused now, not at each search.
    (target / "tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())


def _spec(config: dict[str, Any], weights: Any) -> Any:
    names = weights.keys()
    prefix = next(name.removesuffix(WORD_EMBEDDINGS) for name in names if name.endswith(WORD_EMBEDDINGS))

    def tensor(name: str) -> Any:
        return weights.get_tensor(prefix + name).astype(np.float32, copy=False)

    def linear(layer: Any, *parts: str) -> None:
        layer.weight, layer.bias = (
            np.concatenate([tensor(f"{p}.{kind}") for p in parts]) for kind in ("weight", "bias")
        )

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensor(WORD_EMBEDDINGS)
    encoder.embeddings[1].weight = tensor("embeddings.token_type_embeddings.weight")
    encoder.position_encodings.encodings = tensor("embeddings.position_embeddings.weight")[_first_position(config) :]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        own = f"encoder.layer.{number}"
        linear(layer.self_attention.linear[0], *(f"{own}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{own}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{own}.attention.output")
        linear(layer.ffn.linear_0, f"{own}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{own}.output.dense")
        norm(layer.ffn.layer_norm, f"{own}.output")
    return specs.TransformerEncoderModelSpec(encoder)


def _first_position(config: dict[str, Any]) -> int:
    """RoBERTa and its kin number a text's positions from after the padding's id."""
    return 0 if config["model_type"] == "bert" else int(config.get("pad_token_id", 1)) + 1


def _prompts(config: dict[str, Any], name: str) -> tuple[str, str]:
    """Return what goes before a query and before a page. The E5 models name theirs only in their model cards."""
    prompts = {role: prompt for role, prompt in (config.get("prompts") or {}).items() if prompt}
    if not prompts and "e5" in Path(name).name.lower().split("-"):
        return "query: ", "passage: "
    default = prompts.get(config.get("default_prompt_name"), "")
    page = next((prompts[role] for role in ("document", "passage", "corpus") if role in prompts), default)
    return prompts.get("query", default), page


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
