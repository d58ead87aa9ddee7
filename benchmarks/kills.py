"""Ingest, snapshot, reindex and training, killed at seeded random moments: `python -m benchmarks.kills [KILLS]`."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.measurement import new_installation
from benchmarks.setup import print_table
from benchmarks.targets import Target, print_targets
from tests.kills import KINDS, Trial

KILLS = 100


def kill_often(kind: str, times: int) -> tuple[str, int, int, str]:
    trial, chance = Trial(kind, new_installation()), random.Random(kind)
    states = [trial.kill_once(chance) for _ in range(times)]
    differing = {name for state in states for name in state if state[name] != trial.undisturbed[name]}
    return kind, len(states), states.count(trial.undisturbed), ", ".join(sorted(differing))


def main() -> None:
    times = max(1, (int(sys.argv[1]) if sys.argv[1:] else KILLS) // len(KINDS))
    with ThreadPoolExecutor(2) as threads:
        rows = list(threads.map(lambda kind: kill_often(kind, times), KINDS))
    print_table(["killed", "times", "equal to an undisturbed run after a restart", "differing in"], rows)
    kills, equal = (sum(row[at] for row in rows) for at in (1, 2))
    print_targets([Target("kills that lost nothing", f"{equal} of {kills}", "all", equal == kills)])


if __name__ == "__main__":
    main()
