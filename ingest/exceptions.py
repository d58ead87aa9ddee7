"""The one way to say no to bad input."""


class Refusal(Exception):
    """Input that cannot be used, or a part that is out of order. The message names the cause, for a person."""


class Unavailable(Refusal):
    """A service that the work needs does not answer. The same request may succeed later."""
