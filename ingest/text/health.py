"""Whether the chosen analyser can work here."""

from ingest.jobs.health import Check
from ingest.refusal import Unavailable
from ingest.text.analysis import analyse, analyser_name


def check_analyser() -> Check:
    try:
        [word] = analyse("gledališču", "sl")
    except Unavailable as error:
        return Check("analyser", False, str(error))
    return Check("analyser", True, f"{analyser_name()}: {word.form} → {word.lemma}")
