"""Rewrite sample_graphs/ from the catalogue: `python scripts/write_samples.py`."""

from pathlib import Path

from gatviz.datasets.catalogue import CATALOGUE, SAMPLES
from gatviz.figures.export import graph_tables

folder = Path(__file__).parents[1] / "sample_graphs"
for sample in SAMPLES:
    for name, data in graph_tables(CATALOGUE[sample].load()).items():
        (folder / name).write_bytes(data)
