"""How long work tells of its progress."""

from collections.abc import Callable

Report = Callable[[int, int], None]
"""Tells how much is done, and of how much."""
