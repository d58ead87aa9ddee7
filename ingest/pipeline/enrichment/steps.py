"""What an enrichment step is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

from ingest.archive.documents import DecodedPayload
from ingest.archive.models import Document
from ingest.text.charsets import decode
from ingest.text.content import Content
from ingest.text.extracted_text import MAX_HTML
from ingest.text.html import parse_checked


class ParsedPayload:
    """A payload in the process pool. It is decoded and parsed on first use, once for all steps."""

    def __init__(self, payload: DecodedPayload) -> None:
        self.url, self.content_type, self.body = payload.url, payload.content_type, payload.body

    @cached_property
    def html(self) -> str:
        return decode(self.body[:MAX_HTML])

    @cached_property
    def tree(self) -> Any:
        return parse_checked(self.html)


PayloadReader = Callable[[ParsedPayload], Any]


class LoadedDocument:
    """A document with its text, which is unpacked on first use, once for all steps."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def content(self) -> Content:
        return Content.unpack(self.document.content)


class Change(IntEnum):
    """How far a stored change reaches. Each includes those before it."""

    GRAPH = 1
    RECORD = 2
    INDEX_ENTRY = 3


@dataclass(frozen=True, slots=True)
class Output(ABC):
    """Something to store about a document. A batch's outputs of one class are stored together, whatever their steps."""

    document_id: str

    @classmethod
    @abstractmethod
    def store(cls, outputs: Sequence[Self]) -> Mapping[str, Change]:
        """Replace what was stored before, and return what changed, by document id.

        It runs in the pass's transaction, so it only writes. The pass announces the changes.
        """


class Step(ABC):
    """One step's work on one batch. No transaction is open, so it may take long."""

    def __init__(self, documents: Sequence[Document]) -> None:
        """Load what the batch needs, such as a model, or rows about all its documents."""
        self.documents = documents

    @staticmethod
    def applies_to(document: Document) -> bool:
        """Tell from the row alone whether the step can have anything to do."""
        return True

    def reader(self, document: Document) -> PayloadReader | None:
        """Return a function of the payload, if the step needs one. It is pickled, and run in the process pool."""
        return None

    @abstractmethod
    def derive(self, loaded: LoadedDocument, read: Any) -> Iterable[Output]:
        """Return a document's outputs. `read` is what the step's reader returned, if it has one."""

    def on_failure(self, document: Document, error: Exception) -> Iterable[Output]:
        """Return what to store when the reader or `derive` has failed. By default the former results stay."""
        return ()
