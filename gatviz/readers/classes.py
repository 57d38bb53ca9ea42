"""Which column is the class, and what stands in when none is."""

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.graph import UNLABELLED, Array
from gatviz.messages import Message, Notes
from gatviz.readers import column_names as names
from gatviz.readers.columns import categories, is_whole, numbers
from gatviz.readers.targets import is_quantity

MAX_GUESSED_CLASSES, MAX_COMMUNITIES, MAX_LOUVAIN_LINKS = 40, 12, 60_000
MAX_COLUMNS_TRIED = 60


def guess_class_column(table: pd.DataFrame, notes: Notes) -> str | None:
    """A column named like a target or, failing that, a text column with few distinct values."""
    size = len(table)
    for title in names.all_of(table, names.CLASSES):
        if len(categories(table[title])[1]) > 1:
            return title
    for title in names.all_of(table, ("target", "y", "label")):
        is_id = names.key(title) == "label" and is_whole(table[title])
        if is_quantity(table[title]) and not is_id:
            return title
    ranked, is_label_file = [], list(table) == ["column 2"]  # an id and a class, with no header
    likely = names.all_of(table, names.LIKELY_CLASSES)
    for title in dict.fromkeys([*table.columns[:MAX_COLUMNS_TRIED], *table.columns[-1:], *likely]):
        if not 2 <= table[title].nunique() <= MAX_GUESSED_CLASSES + 5:
            continue
        (codes, levels, _), words = categories(table[title]), names.words(title)
        is_text, filled = bool(numbers(table[title])[1].any()), int((codes >= 0).sum())
        is_named = is_label_file or bool(words & {*names.CLASSES, *names.LIKELY_CLASSES})
        room = filled * (1 / 4 if names.key(title) == "value" else 2 / 3 if is_named else 1 / 2)
        is_style = bool(words & {"color", "colour", "fill", "shape"})
        is_plausible = is_named or (is_text and filled >= size / 2 and not is_style)
        is_few = 2 <= len(levels) <= min(MAX_GUESSED_CLASSES, room)
        if is_plausible and is_few and (is_text or is_whole(table[title])):
            ranked.append(((not is_named, not is_text, len(levels)), title))
    titles = [title for _, title in sorted(ranked, key=lambda entry: entry[0])]
    if len(titles) > 1 or (titles and is_label_file):
        notes.add("guessed_target", titles, column=repr(titles[0]))
    return next(iter(titles), None)


def communities(adjacency: sparse.csr_array, node_names: list[str]) -> tuple[Array, list[str], str]:
    """The largest communities as classes named after their hubs, and the method's name."""
    degree = adjacency.sum(axis=1)
    if adjacency.nnz <= 2 * MAX_LOUVAIN_LINKS:
        import networkx as nx

        linked = nx.Graph(np.transpose(sparse.triu(adjacency).nonzero()).tolist())
        found = nx.community.louvain_communities(linked, seed=0) if linked else []
        groups, method = [np.array(sorted(group)) for group in found], Message("the Louvain method")
    else:
        groups, method = _around_hubs(adjacency, degree), Message("diffusion from the largest hubs")
    groups = sorted(groups, key=lambda group: (-len(group), group[0]))[:MAX_COMMUNITIES]
    hubs = (node_names[group[degree[group].argmax()]] for group in groups)
    titled = sorted((f"around {hub}", at) for at, hub in enumerate(hubs))
    labels = np.full(len(degree), UNLABELLED)
    for label, (_, at) in enumerate(titled):
        labels[groups[at]] = label
    return labels, [title for title, _ in titled], method


def _around_hubs(adjacency: sparse.csr_array, degree: Array) -> list[Array]:
    hubs = np.argsort(-degree, kind="stable")[:MAX_COMMUNITIES]
    heat = np.zeros((len(degree), len(hubs)))
    heat[hubs, np.arange(len(hubs))] = 1
    for _ in range(12):
        heat = heat + adjacency @ (heat / np.maximum(degree, 1)[:, None])
    nearest = np.where(heat.any(axis=1), heat.argmax(axis=1), -1)
    return [np.flatnonzero(nearest == hub) for hub in np.unique(nearest[nearest >= 0])]
