"""Refuse a model that would not fit in memory before it starts."""

import math
from contextlib import suppress
from pathlib import Path

import psutil

from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.spec import ModelSpec

# Bytes at the peak of training; `benchmarks/scale.py` prints the estimate beside the real peak.
PER_EDGE = 90
PER_EDGE_AND_HEAD = 50
PER_NODE_AND_FEATURE = 40
PER_WEIGHT = 44
PER_GIVEN_VALUE = 12  # a feature or an output, with its copies
TRAINING_OVER_ONE_PASS = 3
CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
# By controller, for control groups of version 2 and 1: the limit's file, and what counts as in use.
ACCOUNTS = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def estimate_bytes(graph: Graph, spec: ModelSpec, training: bool = True) -> int:
    edges = len(graph.senders) + graph.num_nodes
    weights = sum(math.prod(shape) for shape in spec.shapes().values())
    outputs = len(graph.split) * spec.classes
    given_values = graph.features.size + edges * graph.num_edge_features + outputs
    total = PER_WEIGHT * weights + PER_GIVEN_VALUE * given_values
    for layer in spec.layers:
        total += edges * (PER_EDGE + PER_EDGE_AND_HEAD * layer.heads)
        total += graph.num_nodes * layer.heads * layer.width * PER_NODE_AND_FEATURE
    # A set trains in batches, so its peak is the one pass over all of it.
    return total if training and not graph.predicts_graphs else total // TRAINING_OVER_ONE_PASS


def free_memory() -> int:
    """The host's, or less under a control group's limit, as in Docker and Slurm."""
    free = [psutil.virtual_memory().available]
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    for _, controller, own in (line.split(":", 2) for line in lines):
        for group in (Path(own), *Path(own).parents):
            with suppress(OSError, ValueError, KeyError):  # "max" is no limit
                free.append(_left_in_group(controller, group))
    return max(0, min(free))


def _left_in_group(controller: str, group: Path) -> int:
    limit_file, used_key = ACCOUNTS[controller]
    folder = CGROUPS / controller / group.relative_to("/")
    counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    return int((folder / limit_file).read_text()) - int(counts[used_key])


def check_memory(graph: Graph, spec: ModelSpec, training: bool = True, share: float = 0.9) -> None:
    """Raise unless the model fits in `share` of the memory that is free now."""
    needed = estimate_bytes(graph, spec, training)
    allowed = free_memory() * share
    if needed > allowed:
        raise GatvizError(
            "This model needs about {needed:.1f} GB of memory on {graph}, and {allowed:.1f} GB can"
            " be spared. Use fewer heads, layers or features per head.",
            needed=needed / 1e9,
            graph=graph.name,
            allowed=allowed / 1e9,
        )
