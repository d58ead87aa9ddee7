"""The progress callback of long work."""

from collections.abc import Callable

Report = Callable[[int, int], None]
"""Called with `(done, total)`."""
