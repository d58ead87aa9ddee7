"""Figures that have a target. Each benchmark prints its own, and the run of them all gathers these lines."""

from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.setup import print_table

HEADER = ("what", "measured", "target", "")
MET, MISSED = "met", "**missed**"


class Target(NamedTuple):
    what: str
    measured: str
    target: str
    is_met: bool


def print_targets(targets: Iterable[Target]) -> None:
    print_table(HEADER, ((*target[:3], MET if target.is_met else MISSED) for target in targets))


def target_in(line: str) -> Target | None:
    cells = line.strip("| \n").split(" | ")
    return Target(*cells[:3], cells[3] == MET) if cells[3:] in ([MET], [MISSED]) else None
