"""Timing, memory and the rows that report them."""

import multiprocessing
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Row:
    what: str
    result: str
    target: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        verdict = f"  [{'met' if self.is_met else 'MISSED'}: {self.target}]" if self.target else ""
        return f"  {self.what}: {self.result}{verdict}"


def faster(what: str, ours: float, theirs: float, times: float | None = None) -> Row:
    result = f"{duration(ours)} against {duration(theirs)}, {theirs / ours:.1f}× as fast"
    return Row(what, result, f"≥ {times}×", theirs / ours >= times) if times else Row(what, result)


def waits_row(what: str, seconds: Sequence[float], errors: Sequence[str] = ()) -> Row:
    within = sum(each <= 1 for each in seconds) / len(seconds)
    result = f"{within:.1%} within 1 s; {spread(seconds)}; errors: {errors[:2] or 'none'}"
    is_met = within >= 0.95 and not errors
    return Row(f"{what}, {len(seconds):,} waits", result, "95% within 1 s", is_met)


def spread(seconds: Sequence[float]) -> str:
    slowest_twentieth = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    median = statistics.median(seconds)
    return f"median {duration(median)}, 95th percentile {duration(slowest_twentieth)}"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(
    works: Mapping[str, Callable[[], object]], rounds: int, calls: int = 1
) -> dict[str, float]:
    """Median seconds a call. Taking turns lets a slow spell of the computer hit all alike."""
    samples: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            samples[name] += [timed(work) for _ in range(calls)]
    return {name: statistics.median(times) for name, times in samples.items()}


@contextmanager
def watching_memory(pid: int | None = None, every: float = 0.002) -> Iterator[list[int]]:
    """A growing list of a process's resident bytes."""
    process, done = psutil.Process(pid), threading.Event()
    samples = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(every):
            samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Memory that earlier work left with the allocator would hide a peak."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
