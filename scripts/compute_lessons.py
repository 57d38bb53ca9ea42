"""Train the lessons' models, and store what the course shows at every stop of its controls.

python -m scripts.compute_lessons

It needs RDKit and the catalogue's `cora`, of which only four figures are stored.
"""

import json
from itertools import product
from pathlib import Path

import torch
from tqdm import tqdm

from gatviz.course import experiments
from gatviz.course.experiments import trained
from gatviz.course.results import COMPUTED, aspirin_file, two_clues_file

FOLDER = Path(str(COMPUTED))


def store_runs() -> None:
    versions = [(seed, "concat") for seed in experiments.SEEDS] + [(0, "mean")]
    for seed, merge in versions:
        trained(experiments.two_clues(seed, merge)).save(FOLDER / two_clues_file(seed, merge))
    acids = trained(experiments.acids())
    for removed, smiles in experiments.ASPIRIN.items():
        acids.predict(smiles).save(FOLDER / aspirin_file(removed))


def store(name: str, figures: object) -> None:
    (FOLDER / f"{name}.json").write_text(json.dumps(figures, separators=(",", ":")) + "\n", "utf-8")


def main() -> None:
    torch.set_num_threads(1)
    store_runs()
    stops = list(product(experiments.CROSSINGS, experiments.NOISES))
    store("communities", [experiments.communities_figures(*stop) for stop in tqdm(stops)])
    store("cora", experiments.cora_figures())
    books = {
        keys: {kind: experiments.lookup_figures(kind, keys) for kind in ("gat", "gatv2")}
        for keys in experiments.KEYS
    }
    store("lookup", books)
    explanations = {
        layers: experiments.explanation_figures(trained(experiments.karate(layers)))
        for layers in experiments.DEPTHS
    }
    store("karate", explanations)


if __name__ == "__main__":
    main()
