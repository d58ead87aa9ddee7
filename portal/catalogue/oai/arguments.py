"""Validation of OAI-PMH arguments, and resumption tokens."""

import re
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from django.core import signing
from django.http import QueryDict

LIST = ({"metadataPrefix"}, {"from", "until", "set"})
VERBS: dict[str, tuple[set[str], set[str]]] = {
    "Identify": (set(), set()),
    "ListMetadataFormats": (set(), {"identifier"}),
    "ListSets": (set(), set()),
    "GetRecord": ({"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": LIST,
    "ListRecords": LIST,
}
"""Each verb's required and optional arguments."""
RESUMABLE = ("ListSets", "ListIdentifiers", "ListRecords")
_NAME = r"[A-Za-z0-9_.!~*'()-]+"
_DATESTAMP = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?"
SYNTAX = {
    "metadataPrefix": _NAME,
    "set": rf"{_NAME}(:{_NAME})*",
    "from": _DATESTAMP,
    "until": _DATESTAMP,
    "identifier": r"([A-Za-z][A-Za-z0-9+.-]*:(?!//)[A-Za-z0-9_.!~*'();/?:@&=+$,-]*|[A-Za-z0-9_.-]+|https?://[\w./-]+)",
    "resumptionToken": r"(?s:.*)",
}
MAX_ARGUMENT = 1000


class OaiError(Exception):
    """An OAI-PMH error. Programs read its message, so it is not translated."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def validate_arguments(data: QueryDict) -> dict[str, str]:
    verbs = data.getlist("verb")
    if len(verbs) != 1 or verbs[0] not in VERBS:
        raise OaiError("badVerb", f"Give the verb once, as one of: {', '.join(VERBS)}.")
    given = {name: values for name, values in data.lists() if name != "verb"}
    resumes = verbs[0] in RESUMABLE and "resumptionToken" in given
    required, optional = ({"resumptionToken"}, set()) if resumes else VERBS[verbs[0]]
    if missing := required - given.keys():
        raise OaiError("badArgument", f"{verbs[0]} needs: {', '.join(sorted(missing))}.")
    if given.keys() - required - optional:
        raise OaiError("badArgument", f"This request takes only: {', '.join(['verb', *sorted(required | optional)])}.")
    for name, values in given.items():
        if len(values) > 1:
            raise OaiError("badArgument", f"{name} is given more than once.")
        if len(values[0]) > MAX_ARGUMENT or not re.fullmatch(SYNTAX[name], values[0], re.ASCII):
            raise OaiError("badArgument", f"The value of {name} is not well formed.")
    arguments = {"verb": verbs[0]} | {name: values[0] for name, values in given.items()}
    period(arguments)
    return arguments


def period(arguments: dict[str, str]) -> tuple[datetime | None, datetime | None]:
    """Return the `from` and `until` arguments as times."""
    since, until = arguments.get("from"), arguments.get("until")
    if since and until and len(since) != len(until):
        raise OaiError("badArgument", "from and until must have the same granularity.")
    if since and until and since > until:
        raise OaiError("badArgument", "from is later than until.")
    try:
        return _parse_datestamp(since, "T00:00:00Z"), _parse_datestamp(until, "T23:59:59Z")
    except ValueError:
        raise OaiError("badArgument", "There is no such date.") from None


def _parse_datestamp(text: str | None, time_of_day: str) -> datetime | None:
    return datetime.fromisoformat(text if "T" in text else text + time_of_day).astimezone(UTC) if text else None


@dataclass(frozen=True, slots=True)
class ResumptionToken:
    """A harvest's position. Records are ordered by id, which never changes, so none is missed or sent twice."""

    arguments: dict[str, str]
    after: str = ""
    cursor: int = 0
    size: int = 0

    def sign(self) -> str:
        return signing.Signer(salt="oai", sep=".").sign_object(asdict(self))

    @classmethod
    def from_arguments(cls, arguments: dict[str, str]) -> "ResumptionToken":
        if "resumptionToken" not in arguments:
            return cls(arguments)
        try:
            token = cls(**signing.Signer(salt="oai", sep=".").unsign_object(arguments["resumptionToken"]))
        except signing.BadSignature:
            raise OaiError("badResumptionToken", "This repository did not give that token.") from None
        if token.arguments["verb"] != arguments["verb"]:
            raise OaiError("badResumptionToken", "That token was given for another verb.")
        return token
