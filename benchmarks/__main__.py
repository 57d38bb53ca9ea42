"""`python -m benchmarks [NAME ...]` prints each figure, and whether it is on target."""

import os
import platform
import sys
from importlib import import_module

import psutil
import torch

from gatviz.core.errors import GatvizError

# Each name's module. The module's function of that name yields the rows.
BENCHMARKS = {
    "epoch": "training",
    "larger": "training",
    "lessons": "course",
    "hall": "course",
    "site": "course",
    "layout": "layout",
    "figure": "viewer",
    "frames": "viewer",
    "playground": "playground",
    "start": "latency",
    "click": "viewer",
    "cut": "viewer",
    "accuracy": "findings",
    "attribution": "findings",
    "explaining": "findings",
    "verdicts": "verdicts",
    "imports": "imports",
    "chemistry": "molecules",
    "sets": "molecules",
    "capture": "capture",
    "scale": "scale",
    "growth": "scale",
    "crowd": "crowd",
    "trainings": "crowd",
    "report_card": "crowd",
}


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"Choose from: {', '.join(BENCHMARKS)}.")
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f}"
        f" GB; Python {platform.python_version()}, torch {torch.__version__}"
    )
    for name in names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        try:
            for row in getattr(import_module(f"benchmarks.{BENCHMARKS[name]}"), name)():
                print(row, flush=True)
        except GatvizError as error:
            print(f"  skipped: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
