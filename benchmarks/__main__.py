"""Runs the benchmarks that are named, or all of them, each in a process of its own, and ends with their targets."""

import subprocess
import sys
from pathlib import Path

from benchmarks.targets import print_targets, target_in

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py") if "\ndef main(" in path.read_text())

if unknown := set(sys.argv[1:]) - set(NAMES):
    raise SystemExit(f"There is no benchmark {', '.join(sorted(unknown))}. There are: {', '.join(NAMES)}.")
failed, targets = [], []
for name in sys.argv[1:] or NAMES:
    print(f"## {name}\n", flush=True)
    with subprocess.Popen([sys.executable, "-m", f"benchmarks.{name}"], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            targets += filter(None, [target_in(line)])
    if process.returncode:
        failed.append(name)
if targets:
    print("## Targets\n")
    print_targets(targets)
if failed:
    raise SystemExit(f"These did not finish: {', '.join(failed)}.")
