"""The exceptions whose messages are shown to users."""


class Refusal(Exception):
    """Unusable input, or a component that is out of order. The message tells a person the cause."""


class Unavailable(Refusal):
    """An outage of a service that the work needs. The same request may succeed later."""
