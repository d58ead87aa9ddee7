"""The model that HRAMBA_EMBEDDING_MODEL names: its key, and the folder in which it lies ready to run."""

import hashlib
import os
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from ingest.exceptions import Refusal, Unavailable
from search.meaning.manifest import FILE, Manifest

LIBRARIES = ("ctranslate2", "huggingface_hub", "safetensors", "tokenizers")
SETTINGS_FILES = ["config*.json", "modules.json", "sentence_bert_config.json", "tokenizer.json", "*Pooling/config.json"]
SAMPLES, SAMPLE_BYTES = 16, 4096


def model_key() -> str:
    """Return what identifies the model's vectors, or nothing if search by meaning is off."""
    return _key_of(settings.HRAMBA_EMBEDDING_MODEL) if settings.HRAMBA_EMBEDDING_MODEL else ""


def model_folder() -> Path:
    """Return where the prepared model is, or will be. The setting may name such a folder itself."""
    named = Path(settings.HRAMBA_EMBEDDING_MODEL).expanduser()
    return named if (named / FILE).is_file() else Path(settings.HRAMBA_HOME) / "models" / model_key()


def is_prepared() -> bool:
    return bool(model_key()) and (model_folder() / FILE).is_file()


@cache
def manifest_in(folder: Path) -> Manifest:
    return Manifest.read(folder)


def require_libraries() -> None:
    if not all(map(find_spec, LIBRARIES)):
        raise Unavailable(
            _("HRAMBA_EMBEDDING_MODEL is set, but its libraries are missing. Run “make install EXTRAS=meaning”.")
        )


def prepare() -> Path:
    """Download, convert and calibrate the model, unless that has been done, and return its folder."""
    require_libraries()
    folder = model_folder()
    if not is_prepared():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not is_prepared():
                _build(settings.HRAMBA_EMBEDDING_MODEL, folder)
    return folder


def _build(name: str, folder: Path) -> None:
    from search.meaning.calibration import calibrated
    from search.meaning.conversion import convert, read_manifest
    from search.meaning.encoder import Encoder

    draft = folder.with_suffix(".part")
    for leftover in (draft, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir()
    try:
        # The small files come first, so that a model which cannot run is refused before its weights are fetched.
        read_manifest(_source(name, SETTINGS_FILES), model_key(), name).write(draft)
        convert(_source(name, [*SETTINGS_FILES, "model.safetensors"]), draft)
        calibrated(Encoder(draft)).write(draft)
        draft.rename(folder)
    except (Refusal, OSError, MemoryError):
        raise
    except Exception as error:  # Each library has exceptions of its own for a damaged file.
        message = _("The files of the embedding model %(name)s cannot be read (%(cause)s).")
        raise Refusal(message % {"name": name, "cause": f"{type(error).__name__}: {error}"}) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _source(name: str, files: list[str]) -> Path:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if name.startswith(("/", ".", "~")):
        raise Unavailable(_("HRAMBA_EMBEDDING_MODEL names no folder: %(path)s") % {"path": name})
    from huggingface_hub import constants, snapshot_download

    # A service may be unable to write to its user's own cache.
    usual = Path(constants.HF_HUB_CACHE)
    is_writable = os.access(next(path for path in (usual, *usual.parents) if path.exists()), os.W_OK)
    cache_folder = usual if is_writable else Path(settings.HRAMBA_HOME) / "cache" / "huggingface"
    is_offline = settings.HRAMBA_FETCH == "off"
    try:
        return Path(snapshot_download(name, allow_patterns=files, cache_dir=cache_folder, local_files_only=is_offline))
    except Exception as error:
        cause = "HRAMBA_FETCH=off" if is_offline else (str(error).strip() or type(error).__name__).splitlines()[0]
        message = _("The embedding model %(name)s cannot be downloaded (%(cause)s). Check its name, or name a folder.")
        raise Unavailable(message % {"name": name, "cause": cause}) from error


@cache
def _key_of(name: str) -> str:
    """A folder is known by its contents, so that it can move and can be replaced. A model on the hub, by its name."""
    folder = Path(name).expanduser()
    try:
        if (folder / FILE).is_file():
            return Manifest.read(folder).key
        digest = hashlib.sha256((folder / "config.json").read_bytes())
        with (folder / "model.safetensors").open("rb") as weights:
            size = weights.seek(0, os.SEEK_END)
            for part in range(SAMPLES):
                weights.seek(size * part // SAMPLES)
                digest.update(weights.read(SAMPLE_BYTES))
    except (OSError, ValueError):
        digest = hashlib.sha256(name.encode())
    return digest.hexdigest()[:12]
