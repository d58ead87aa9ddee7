"""The health check of the analyser."""

from ingest.exceptions import Unavailable
from ingest.jobs.health import HealthCheck
from ingest.text.analysis import analyse, analyser_name


def check_analyser() -> HealthCheck:
    try:
        [word] = analyse("gledališču", "sl")
    except Unavailable as error:
        return HealthCheck("analyser", False, str(error))
    return HealthCheck("analyser", True, f"{analyser_name()}: {word.form} → {word.lemma}")
