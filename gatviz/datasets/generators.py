"""Seeded graphs whose right edges are known."""

import math
import string
from itertools import product

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION
from gatviz.core.splits import stratified_split

COLOURS = ("green", "purple")
SHAPES = ("circle", "square")
LOOKS = [" ".join(look) for look in product(COLOURS, SHAPES)]  # a look is 2 × colour + shape
ROLES = ("colour witness", "shape witness", "decoy")
COLOUR_WITNESS, SHAPE_WITNESS, DECOY = range(3)
NOT_RIGHT = -1  # in `right_edges`
BOOK_SPLITS = (TRAIN, TRAIN, TRAIN, VALIDATION, TEST)  # taken in turn
GOLDEN_ANGLE = 2.39996


def two_clues(questions: int, decoys: int, seed: int) -> Graph:
    """Each question's class is its colour witness's colour with its shape witness's shape."""
    rng = np.random.default_rng(seed)
    # Every role comes in every look, so a look says nothing about a role.
    teams = [COLOUR_WITNESS, SHAPE_WITNESS, DECOY, DECOY, DECOY]
    roles = np.repeat(teams, len(LOOKS))
    looks = np.tile(np.arange(len(LOOKS)), len(teams))
    witnesses = len(roles)
    answers = np.arange(questions) % len(LOOKS)

    edges = []
    right = []
    for question, answer in enumerate(answers.tolist()):
        colour, shape = divmod(answer, 2)
        colour_witness = _witness(COLOUR_WITNESS, colour, shape=int(rng.integers(2)))
        shape_witness = _witness(SHAPE_WITNESS, colour=int(rng.integers(2)), shape=shape)
        own_decoys = rng.choice(np.flatnonzero(roles == DECOY), decoys, replace=False)
        for sender in (colour_witness, shape_witness, *own_decoys):
            edges.append((int(sender), witnesses + question))
        right += [COLOUR_WITNESS, SHAPE_WITNESS] + [NOT_RIGHT] * decoys

    colours, shapes = divmod(looks, 2)
    seen = np.hstack([np.eye(len(ROLES))[roles], np.eye(2)[colours], np.eye(2)[shapes]])
    ids = [f"{ROLES[role]} {at - len(LOOKS) * role + 1}" for at, role in enumerate(roles)]
    ids += [f"question {number + 1}" for number in range(questions)]
    return build_graph(
        "two-clues",
        ids,
        edges,
        directed=True,
        features=np.vstack([seen, np.zeros((questions, seen.shape[1]))]),
        feature_names=tuple(f"is {word}" for word in (*ROLES, *COLOURS, *SHAPES)),
        labels=np.concatenate([looks, answers]),
        class_names=LOOKS,
        split=np.concatenate([np.full(witnesses, UNUSED), stratified_split(answers, seed)]),
        split_kind="random",
        right_edges=right,
        right_edge_names=ROLES[:DECOY],
        positions=_two_clues_positions(answers),
    )


def _witness(role: int, colour: int, shape: int) -> int:
    """The number of the node that has this role and look."""
    return len(LOOKS) * role + 2 * colour + shape


def _two_clues_positions(answers: Array) -> Array:
    """Colour witnesses on top, shape witnesses below, decoys at the sides, questions inside."""
    witnesses = [(x, y) for y in (1.35, -1.35) for x in np.linspace(-0.75, 0.75, 4)]
    decoys = [(x, y) for x in (-1.05, 1.05) for y in np.linspace(0.75, -0.75, 6)]
    # The questions fill a grid column by column, in the order of their answers.
    columns = 2 * math.ceil(math.sqrt(len(answers)) / 2.6)
    rows = math.ceil(len(answers) / columns)
    rank = np.argsort(np.argsort(answers, kind="stable"))
    column, row = divmod(rank, rows)
    x = np.linspace(-0.65, 0.65, columns)[column]
    y = np.linspace(0.65, -0.65, rows)[row]
    return np.vstack([witnesses, decoys, np.column_stack([x, y])])


def dictionary_lookup(keys: int, dictionaries: int, seed: int) -> Graph:
    """In each dictionary every query hears every entry, and needs the value under its own key."""
    rng = np.random.default_rng(seed)
    size = 2 * keys * dictionaries
    features = np.zeros((size, 2 * keys))  # a key, then a value, both one-hot
    labels = np.full(size, UNLABELLED)
    split = np.full(size, UNUSED)
    all_keys = np.arange(keys)
    letters = _letters(keys)
    ids = []
    edges: list[tuple[int, int]] = []
    right = []
    for book in range(dictionaries):
        entries = 2 * keys * book + all_keys
        queries = entries + keys
        values = rng.permutation(keys)
        features[entries, all_keys] = 1
        features[entries, keys + values] = 1
        features[queries, all_keys] = 1
        labels[queries] = values
        split[queries] = BOOK_SPLITS[book % len(BOOK_SPLITS)]
        for letter, value in zip(letters, values, strict=True):
            ids.append(f"{letter} = {value + 1} (book {book + 1})")
        ids += [f"{letter}? (book {book + 1})" for letter in letters]
        for entry_key, query_key in product(all_keys, all_keys):
            edges.append((entries[entry_key], queries[query_key]))
            right.append(0 if entry_key == query_key else NOT_RIGHT)
    value_names = [f"value {value + 1}" for value in range(keys)]
    return build_graph(
        "dictionary-lookup",
        ids,
        edges,
        directed=True,
        features=features,
        feature_names=(*(f"key {letter}" for letter in letters), *value_names),
        labels=labels,
        class_names=value_names,
        split=split,
        right_edges=right,
        right_edge_names=("matching key",),
        positions=_book_positions(keys, dictionaries),
    )


def _book_positions(keys: int, books: int) -> Array:
    """The books fill a square. Each is a row of entries over a row of queries."""
    columns = math.ceil(math.sqrt(books))
    rows_of_nodes = []
    for book in range(books):
        row, column = divmod(book, columns)
        x = column + 0.8 * np.arange(keys) / keys
        for y in (-row, -row - 0.6):
            rows_of_nodes.append(np.column_stack([x, np.full(keys, y)]))
    return np.vstack(rows_of_nodes)


def noisy_communities(
    nodes: int, classes: int, degree: int, crossing: float, noise: float, seed: int
) -> Graph:
    """A block model. `crossing` of links join two classes; features are the class plus noise."""
    rng = np.random.default_rng(seed)
    member, labels = divmod(np.arange(nodes), classes)  # the classes take turns
    edges = _block_edges(labels, classes, nodes * degree // 2, crossing, rng)
    names = _letters(classes)
    return build_graph(
        "noisy-communities",
        [f"{names[label]}{number + 1}" for label, number in zip(labels, member, strict=True)],
        edges,
        features=np.eye(classes)[labels] + noise * rng.standard_normal((nodes, classes)),
        feature_names=tuple(f"looks like {name}" for name in names),
        labels=labels,
        class_names=names,
        split=stratified_split(labels, seed),
        split_kind="random",
        right_edges=np.where(labels[edges[:, 0]] == labels[edges[:, 1]], 0, NOT_RIGHT),
        right_edge_names=("same community",),
        positions=_disc_positions(labels, member, classes),
    )


def _block_edges(
    labels: Array, classes: int, links: int, crossing: float, rng: np.random.Generator
) -> Array:
    """Up to `links` random pairs: self-loops and repeats are dropped."""
    first = rng.integers(len(labels), size=links)
    crosses = rng.random(links) < crossing
    shift = np.where(crosses, rng.integers(1, classes, links), 0)
    second_class = (labels[first] + shift) % classes
    second_member = rng.integers(np.bincount(labels)[second_class])
    second = second_member * classes + second_class
    pairs = np.column_stack([first, second])[first != second]
    return np.unique(np.sort(pairs), axis=0)


def _disc_positions(labels: Array, member: Array, classes: int) -> Array:
    """A ring of discs, each filled evenly by a sunflower spiral. Places are complex numbers."""
    centres = 1j * np.exp(1j * (2 * np.pi * labels / classes))
    radius = 0.8 * np.sin(np.pi / classes)
    spiral = np.sqrt((member + 0.5) / (member.max() + 1)) * np.exp(1j * GOLDEN_ANGLE * member)
    places = centres + radius * spiral
    return np.column_stack([places.real, places.imag])


def _letters(count: int) -> list[str]:
    return list(string.ascii_uppercase[:count])
