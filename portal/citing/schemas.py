"""The base of the API's request bodies."""

from ninja import Schema
from pydantic import ConfigDict


class StrictSchema(Schema):
    """A request's body in which an unknown key is refused: a misspelt `private` must not give a public link."""

    model_config = ConfigDict(extra="forbid")
