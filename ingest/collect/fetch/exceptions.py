"""The exception for a failed fetch, and its causes."""

from enum import StrEnum

from ingest.exceptions import Refusal


class FailureCause(StrEnum):
    SWITCHED_OFF = "switched_off"
    NOT_PUBLIC = "not_public"
    NAME_NOT_FOUND = "name_not_found"
    NO_CONNECTION = "no_connection"
    """The host refused the connection: nothing listens there."""
    OUTAGE = "outage"
    """The name server, the outbound proxy or the network failed, which tells nothing about the address."""
    TIMEOUT = "timeout"
    CERTIFICATE = "certificate"
    BAD_ANSWER = "bad_answer"
    TOO_LARGE = "too_large"
    REDIRECTS = "redirects"


class FetchFailed(Refusal):
    def __init__(self, message: str, cause: FailureCause) -> None:
        super().__init__(message)
        self.cause = cause

    def __reduce__(self) -> tuple[type["FetchFailed"], tuple[str, FailureCause]]:
        return type(self), (str(self), self.cause)
