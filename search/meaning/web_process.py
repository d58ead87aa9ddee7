"""The mark of a web process, which never loads the model. It is apart from the rest, so that it imports nothing."""

_may_load = True


def never_load_here() -> None:
    global _may_load
    _may_load = False


def may_load_model() -> bool:
    return _may_load
