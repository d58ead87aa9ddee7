"""The classla analyser: lemmas and parts of speech in context. Where it has no answer, LemmaGen's stands."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.exceptions import Unavailable
from ingest.text import lemmagen, words
from ingest.text.content import Passage

LANGUAGES = ("sl", "hr", "sr", "bg", "mk")
CONTENT_TAGS = frozenset({"NOUN", "PROPN", "ADJ", "VERB"})
MAX_TAGGED = 30_000
"""Characters of one text that are tagged, so that a long one stays within the time that a page may take."""
LOOK_AHEAD = 200


def analyse(texts: Sequence[str], language: str) -> list[Passage]:
    passages = lemmagen.analyse(texts, language)
    if language not in installed_languages():
        return passages
    heads = [text[:MAX_TAGGED] for text in texts]
    batch = "\n".join(heads)
    tagged = dict(_tag(batch, language)) if batch.strip() else {}
    revised, offset = [], 0
    for head, passage in zip(heads, passages, strict=True):
        lemmas, flags = passage.lemmas.split(), bytearray(passage.flags)
        for position, (start, end) in enumerate(words.spans(head)):
            word = tagged.get((offset + start, offset + end))
            if word and (head == passage.text or end < len(head)):
                flags[position] = word.upos in CONTENT_TAGS
                if word.lemma and word.lemma.isalpha() and len(word.lemma) <= words.MAX_WORD:
                    lemmas[position] = words.lower(word.lemma, language)
        revised.append(Passage(passage.text, passage.forms, " ".join(lemmas), bytes(flags)))
        offset += len(head) + 1
    return revised


def installed_languages() -> list[str]:
    """Return the languages that have models. Raises `Unavailable` without the package or any model."""
    if find_spec("classla") is None:
        raise Unavailable(_("HRAMBA_ANALYSER is classla, which is not installed. Run: pip install 'hramba[classla]'"))
    folder = Path(settings.HRAMBA_CLASSLA_MODELS)
    found = [language for language in LANGUAGES if (folder / language).is_dir()]
    if not found or not (folder / "resources.json").is_file():
        raise Unavailable(_("There are no classla models in %(folder)s. Run: %(command)s") % _download("sl"))
    return found


def _download(language: str) -> dict[str, str]:
    folder = str(settings.HRAMBA_CLASSLA_MODELS)
    call = f"classla.download({language!r}, dir={folder!r}, processors='tokenize,pos,lemma')"
    return {"folder": folder, "command": f'python -c "import classla; {call}"'}


def _tag(text: str, language: str) -> Iterator[tuple[tuple[int, int], Any]]:
    """Yield classla's words with their spans. Its offsets restart at each paragraph, so the text is searched."""
    at = 0
    for sentence in _pipeline(language)(text).sentences:
        for word in sentence.words:
            if (start := text.find(word.text, at, at + len(word.text) + LOOK_AHEAD)) >= 0:
                at = start + len(word.text)
                yield (start, at), word


@cache
def _pipeline(language: str) -> Any:
    import classla

    folder = str(settings.HRAMBA_CLASSLA_MODELS)
    try:
        return classla.Pipeline(language, dir=folder, processors="tokenize,pos,lemma", logging_level="CRITICAL")
    except Exception as error:  # classla raises bare exceptions, and torch a different one for each kind of damage.
        raise Unavailable(
            _("The classla models in %(folder)s cannot be loaded (%(cause)s). Run: %(command)s")
            % (_download(language) | {"cause": str(error)[:200]})
        ) from error
