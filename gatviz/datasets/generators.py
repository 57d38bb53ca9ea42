"""Seeded graphs whose right edges are known."""

from itertools import product

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION
from gatviz.core.splits import stratified_split

COLOURS, SHAPES = ("green", "purple"), ("circle", "square")
ROLES = ("colour witness", "shape witness", "decoy")


def two_clues(questions: int, decoys: int, seed: int) -> Graph:
    """Each question's class is its colour witness's colour with its shape witness's shape."""
    rng = np.random.default_rng(seed)
    # Every role comes in every look, so a look says nothing about a role.
    roles = np.repeat([0, 1, 2, 2, 2], 4)
    looks = np.tile(np.arange(4), 5)
    witnesses = len(roles)
    answers = np.arange(questions) % 4
    edges, right = [], []
    for question, answer in enumerate(answers):
        colour, shape = divmod(answer, 2)
        clues = [2 * colour + rng.integers(2), 4 + 2 * rng.integers(2) + shape]
        senders = [*clues, *rng.choice(np.flatnonzero(roles == 2), decoys, replace=False)]
        edges += [(int(sender), witnesses + question) for sender in senders]
        right += [0, 1] + [-1] * decoys
    features = np.zeros((witnesses + questions, 7))
    for columns in (roles, 3 + looks // 2, 5 + looks % 2):
        features[np.arange(witnesses), columns] = 1
    ids = [f"{ROLES[role]} {at - 4 * role + 1}" for at, role in enumerate(roles)]
    ids += [f"question {number + 1}" for number in range(questions)]
    return build_graph(
        "two-clues",
        ids,
        edges,
        directed=True,
        features=features,
        feature_names=tuple(f"is {word}" for word in (*ROLES, *COLOURS, *SHAPES)),
        labels=np.concatenate([looks, answers]),
        class_names=[" ".join(look) for look in product(COLOURS, SHAPES)],
        split=np.concatenate([np.full(witnesses, UNUSED), stratified_split(answers, seed)]),
        split_kind="random",
        right_edges=right,
        right_edge_names=ROLES[:2],
        positions=_two_clues_positions(answers),
    )


def _two_clues_positions(answers: Array) -> Array:
    """Colour witnesses on top, shape witnesses below, decoys at the sides, questions inside."""
    across = np.linspace(-0.75, 0.75, 4)
    places = [(x, y) for y in (1.35, -1.35) for x in across]
    places += [(x, y) for x in (-1.05, 1.05) for y in np.linspace(0.75, -0.75, 6)]
    columns = 2 * int(np.ceil(np.sqrt(len(answers)) / 2.6))
    rank = np.argsort(np.argsort(answers, kind="stable"))
    rows = int(np.ceil(len(answers) / columns))
    x, y = np.linspace(-0.65, 0.65, columns), np.linspace(0.65, -0.65, rows)
    return np.vstack([places, np.column_stack([x[rank // rows], y[rank % rows]])])


def dictionary_lookup(keys: int, dictionaries: int, seed: int) -> Graph:
    """In each dictionary every query hears every entry, and needs the value under its own key."""
    rng = np.random.default_rng(seed)
    size = 2 * keys * dictionaries
    features, labels = np.zeros((size, 2 * keys)), np.full(size, UNLABELLED)
    split, positions = np.full(size, UNUSED), np.zeros((size, 2))
    ids, edges, right = [], [], []
    letters, each = [chr(ord("A") + key) for key in range(keys)], np.arange(keys)
    columns = int(np.ceil(np.sqrt(dictionaries)))
    for number in range(dictionaries):
        entries = 2 * keys * number + each
        queries, values = entries + keys, rng.permutation(keys)
        features[entries, each] = features[queries, each] = features[entries, keys + values] = 1
        labels[queries] = values
        split[queries] = (TRAIN, TRAIN, TRAIN, VALIDATION, TEST)[number % 5]
        ids += [f"{k} = {v + 1} (book {number + 1})" for k, v in zip(letters, values, strict=True)]
        ids += [f"{letter}? (book {number + 1})" for letter in letters]
        edges += list(product(entries, queries))
        right += [0 if entry == query else -1 for entry, query in product(each, each)]
        row, column = divmod(number, columns)
        positions[entries] = np.column_stack([column + 0.8 * each / keys, np.full(keys, -row)])
        positions[queries] = positions[entries] - [0, 0.6]
    return build_graph(
        "dictionary-lookup",
        ids,
        edges,
        directed=True,
        features=features,
        feature_names=(*(f"key {k}" for k in letters), *(f"value {v + 1}" for v in each)),
        labels=labels,
        class_names=[f"value {value + 1}" for value in each],
        split=split,
        right_edges=right,
        right_edge_names=("matching key",),
        positions=positions,
    )


def noisy_communities(
    nodes: int, classes: int, degree: int, crossing: float, noise: float, seed: int
) -> Graph:
    """A block model. `crossing` of links join two classes; features are the class plus noise."""
    rng = np.random.default_rng(seed)
    labels = np.arange(nodes) % classes
    links = nodes * degree // 2
    first = rng.integers(nodes, size=links)
    shift = np.where(rng.random(links) < crossing, rng.integers(1, classes, links), 0)
    other_class = (labels[first] + shift) % classes
    second = other_class + classes * rng.integers(np.bincount(labels)[other_class])
    edges = np.unique(np.sort(np.column_stack([first, second])[first != second]), axis=0)
    names = [chr(ord("A") + label) for label in range(classes)]
    angle = 2 * np.pi * labels / classes
    # A sunflower spiral fills each community's disc evenly.
    member = np.arange(nodes) // classes
    spiral = np.sqrt((member + 0.5) / (member.max() + 1)) * np.exp(2.39996j * member)
    places = 1j * np.exp(1j * angle) + 0.8 * np.sin(np.pi / classes) * spiral
    return build_graph(
        "noisy-communities",
        [f"{names[label]}{node // classes + 1}" for node, label in enumerate(labels)],
        edges,
        features=np.eye(classes)[labels] + noise * rng.standard_normal((nodes, classes)),
        feature_names=tuple(f"looks like {name}" for name in names),
        labels=labels,
        class_names=names,
        split=stratified_split(labels, seed),
        split_kind="random",
        right_edges=np.where(labels[edges[:, 0]] == labels[edges[:, 1]], 0, -1),
        right_edge_names=("same community",),
        positions=np.column_stack([places.real, places.imag]),
    )
