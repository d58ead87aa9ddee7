"""Trains tiny Slovene models with classla's own trainers. Runs in classla's environment: TREEBANK FOLDER TEXT.

Its last line of output is what classla itself then makes of the text.
"""

import gzip
import json
import sys
from pathlib import Path

import classla
from classla.models import lemmatizer, tagger

SENTENCES = 60


def train(treebank, folder):
    models = folder / "sl"
    (models / "pretrain").mkdir(parents=True)
    sentences = gzip.decompress(treebank.read_bytes()).decode().split("\n\n")
    for name, part in {"train": sentences[:SENTENCES], "dev": sentences[:3]}.items():
        (folder / name).write_text("\n\n".join(part) + "\n\n", encoding="utf-8")
    (folder / "vectors").write_text("2 2\nin 1 0\nje 0 1\n")
    (folder / "lexicon").write_text("hiša\thiša\tSozei\tNcfsn\tNOUN\tCase=Nom|Gender=Fem|Number=Sing\t1.0\n", "utf-8")
    tagger_file = models / "pos" / "tiny.pt"
    common = {
        "train_file": folder / "train", "eval_file": folder / "dev", "gold_file": folder / "dev",
        "output_file": folder / "predicted", "lang": "sl", "hidden_dim": 32, "num_layers": 1, "dropout": 0, "lr": 0.02,
    }  # fmt: skip
    tagging = {
        "shorthand": "sl_ssj", "save_dir": tagger_file.parent, "save_name": tagger_file.name,
        "wordvec_file": folder / "vectors", "pretrain_file": models / "pretrain" / "tiny.pt",
        "inflectional_lexicon_path": folder / "lexicon", "char_hidden_dim": 32, "char_emb_dim": 16,
        "deep_biaff_hidden_dim": 32, "composite_deep_biaff_hidden_dim": 8, "word_emb_dim": 16, "tag_emb_dim": 8,
        "transformed_dim": 32, "word_dropout": 0, "batch_size": 200, "max_steps": 40, "eval_interval": 40,
    }  # fmt: skip
    lemmatising = {
        "model_dir": models / "lemma", "model_file": "tiny", "pos_model_path": tagger_file, "emb_dim": 16,
        "num_epoch": 1, "batch_size": 200,
    }  # fmt: skip
    tagger.main([f"--{name}={value}" for name, value in (common | tagging).items()])
    lemmatizer.main([f"--{name}={value}" for name, value in (common | lemmatising).items()])
    (models / "lemma" / "tiny_lemmatizer.pt").rename(models / "lemma" / "tiny.pt")
    resources = {
        "tokenize": {"tiny": {"library": "obeliks", "type": "standard"}},
        "pos": {"tiny": {}},
        "lemma": {"tiny": {}},
        "default_processors": {"tokenize": "tiny", "pos": "tiny", "lemma": "tiny"},
        "default_dependencies": {"pos": [{"model": "pretrain", "package": "tiny"}]},
    }
    (folder / "resources.json").write_text(json.dumps({"sl": resources}))


if __name__ == "__main__":
    treebank, folder, text = sys.argv[1:]
    train(Path(treebank), Path(folder))
    tagged = classla.Pipeline("sl", dir=folder, processors="tokenize,pos,lemma")(text)
    print(json.dumps([(word.text, word.lemma, word.upos) for word in tagged.iter_words()]))
