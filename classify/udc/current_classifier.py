"""The classifier in use: the newest scheme, the labelled records as they stand, and the newest adopted model."""

import logging
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

from django.conf import settings
from django.utils.translation import gettext as _

from classify.learning.trained_model import TrainedModel
from classify.models import Training
from classify.udc.examples import all_examples
from classify.udc.methods.classifier import Classifier
from classify.udc.scheme import current_scheme
from ingest.jobs.health import HealthCheck

logger = logging.getLogger(__name__)

_classifier: Classifier | None = None


def current_classifier() -> Classifier:
    global _classifier
    scheme, records, training = current_scheme(), all_examples(), training_in_use()
    model = _model(models_folder() / training.file) if training else None
    last = _classifier
    if not (last and last.scheme is scheme and last.records is records and last.model is model):
        last = _classifier = Classifier(scheme, records, model, training.id if training and model else None)
    return last


def training_in_use() -> Training | None:
    return Training.objects.exclude(file="").order_by("-id").first()


def models_folder() -> Path:
    return Path(settings.HRAMBA_HOME) / "kept" / "udc"


def check_model() -> HealthCheck:
    training = training_in_use()
    if training and not _model(models_folder() / training.file):
        return HealthCheck("udc", False, _("The model's file is missing or damaged. Run “hramba udc train”."))
    return HealthCheck("udc", True, _("model %d") % training.id if training else _("not trained; the outline suggests"))


def _model(path: Path) -> TrainedModel | None:
    """Load a model, cached by modification time, so that a missing or damaged file is retried once it is restored."""
    try:
        changed = path.stat().st_mtime_ns
    except OSError:
        changed = None
    return _loaded(path, changed)


@lru_cache(maxsize=1)
def _loaded(path: Path, changed: int | None) -> TrainedModel | None:
    try:
        return TrainedModel.load(path)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        logger.warning("The UDC model %s cannot be read (%s). Run “hramba udc train” to replace it.", path, error)
        return None
