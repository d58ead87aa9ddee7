"""Runs the benchmarks that are named, or all but the longest, each in its own process, and ends with their targets."""

import subprocess
import sys
from pathlib import Path

from benchmarks.targets import print_targets, target_in

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py") if "\ndef main(" in path.read_text())
ON_REQUEST = {"million"}

if unknown := set(sys.argv[1:]) - set(NAMES):
    raise SystemExit(f"There is no benchmark {', '.join(sorted(unknown))}. There are: {', '.join(NAMES)}.")
failed, targets = [], []
for name in sys.argv[1:] or sorted(set(NAMES) - ON_REQUEST):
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
