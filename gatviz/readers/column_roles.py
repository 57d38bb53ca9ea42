"""Give a raw graph's columns their meaning, and say what was decided."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.errors import GatvizError
from gatviz.graph import (
    TEST,
    TRAIN,
    UNLABELLED,
    UNUSED,
    VALIDATION,
    Array,
    Features,
    Graph,
    build_graph,
)
from gatviz.limits import check_limit
from gatviz.messages import Note
from gatviz.readers import column_names as names
from gatviz.readers.classes import communities, guess_class_column
from gatviz.readers.columns import categories, numbers
from gatviz.readers.features import encode_columns, side_by_side, substitute_features
from gatviz.readers.raw import NONE, Choices, RawGraph
from gatviz.readers.spelling import loosely
from gatviz.words import count, some

COMMUNITIES, RANDOM = "communities", "random"
SUBSTITUTES = ("identity", "structural")
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training", "訓練", "学習"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev", "検証"), VALIDATION),
    **dict.fromkeys(("test", "testing", "テスト"), TEST),
    **dict.fromkeys(("", "none", "unused", "na", "unlabelled", "unlabeled"), UNUSED),
}
MASKS = {
    "trainmask": TRAIN,
    "valmask": VALIDATION,
    "validmask": VALIDATION,
    "validationmask": VALIDATION,
    "testmask": TEST,
}


@dataclass(frozen=True)
class Reading:
    graph: Graph
    made: Choices  # what was used, whether the user or gatviz chose it
    offered: dict[str, list[str]]  # the alternatives for each choice


def interpret(raw: RawGraph, choices: Choices) -> Reading:
    if not raw.ids:
        raise GatvizError(f"{raw.name} has no nodes.")
    return _Interpreter(raw, choices).read()


class _Interpreter:
    """Each step takes its columns out of `table`; what is left becomes the features."""

    def __init__(self, raw: RawGraph, choices: Choices) -> None:
        self.raw, self.choices = raw, choices
        self.notes, self.made = list(raw.notes), dict(raw.made)
        self.columns = raw.nodes.reindex(range(len(raw.ids)), fill_value="")
        self.table, self.file = self.columns, raw.node_file or raw.name

    def read(self) -> Reading:
        raw, titles = self.raw, list(self.columns)
        for role in ("sender", "receiver", "id"):
            if getattr(self.choices, role) and role not in raw.made:
                raise GatvizError(f"{raw.name} has no table with a {role} column to choose.")
        class_column = None if self.choices.label in (None, COMMUNITIES) else self.take("label")
        split, positions = self.split(), self.positions()
        if self.choices.label is None:
            class_column = self.take("label", guess_class_column(self.table))
        node_names = self.names()
        labels, class_names = self.classes(class_column, node_names)
        features, feature_names = self.features(labels)
        if split is None:
            self.notes.append(Note("made_split"))
        edges, weights, directed = self.edges()
        graph = build_graph(
            _title(raw.name),
            raw.ids,
            edges,
            directed=directed,
            names=node_names,
            features=features,
            feature_names=tuple(feature_names),
            labels=labels,
            class_names=class_names,
            split=split,
            positions=positions,
            edge_weights=weights,
            notes=self.notes,
        )
        offered = {
            "label": [*titles, COMMUNITIES],
            "name": [*titles, NONE],
            "split": [*titles, RANDOM],
            "features": [*titles, *SUBSTITUTES],
            "weight": [*raw.edge_columns, NONE],
        }
        return Reading(graph, Choices(**self.made), raw.offered | offered)

    def take(self, role: str, guess: str | None = None) -> str | None:
        """The column for a role: the user's choice, else the guess."""
        wanted = getattr(self.choices, role)
        if wanted in (NONE, RANDOM) and wanted not in self.columns:
            return None
        column = guess
        if wanted is not None:
            column = names.named(
                list(self.columns), wanted, "class" if role == "label" else role, self.file
            )
        if column is not None:
            self.made[role] = column
            self.drop([column])
        return column

    def drop(self, columns: list[str]) -> None:
        self.table = self.table.drop(columns=columns, errors="ignore")

    def adjacency(self) -> sparse.csr_array:
        senders, receivers = self.raw.edges[self.raw.edges[:, 0] != self.raw.edges[:, 1]].T
        size = len(self.raw.ids)
        one_way = sparse.csr_array(
            (np.ones(len(senders)), (senders, receivers)), shape=(size, size)
        )
        return ((one_way + one_way.T) > 0).astype(float)

    def split(self) -> Array | None:
        def words(column: str) -> pd.Series:
            return loosely(pd.Index(self.columns[column], dtype="str")).to_series()

        masks = names.all_of(self.table, MASKS)
        self.drop(masks)
        guesses = (
            c
            for c in names.all_of(self.table, names.SPLITS)
            if (words(c).map(SPLIT_WORDS) == TRAIN).any()
        )
        guess = next(guesses, None)
        self.drop([guess] if guess else [])
        column = self.take("split", guess)
        if column is not None:
            split = words(column).map(SPLIT_WORDS)
            if split.isna().any():
                raise GatvizError(
                    f"{self.file}: the split column {column!r} holds"
                    f" {some(words(column)[split.isna()].unique())}; it can hold train, validation,"
                    " test or nothing."
                )
            return split.to_numpy()
        if masks and self.choices.split is None:
            chosen = [numbers(self.columns[mask])[0] == 1 for mask in masks]
            return np.select(chosen, [MASKS[names.key(mask)] for mask in masks], UNUSED)
        self.made["split"] = RANDOM
        return None

    def positions(self) -> Array | None:
        for pair in names.POSITIONS:
            if len(axes := names.all_of(self.table, pair)) == 2:
                places = np.column_stack([numbers(self.table[axis])[0] for axis in axes])
                placed = np.isfinite(places).all(axis=1)
                if placed.mean() < 0.5 or np.ptp(places[placed], axis=0).max() == 0:
                    continue
                self.drop(axes)
                self.notes.append(
                    Note(
                        "positions" if placed.all() else "some_positions",
                        items=some(axes),
                        count=int((~placed).sum()),
                    )
                )
                return np.where(placed[:, None], places, places[placed].mean(axis=0))
        return None

    def names(self) -> list[str]:
        def is_distinct_text(column: str) -> bool:
            cells = self.table[column]
            return (
                pd.api.types.is_string_dtype(cells)
                and cells.nunique() > 0.8 * (cells != "").sum() > 0
            )

        guesses = [
            column
            for column in names.all_of(self.table, names.DISPLAY_NAMES)
            if is_distinct_text(column)
        ]
        guesses += [
            c
            for c in self.table.columns[:1]
            if is_distinct_text(c) and self.table[c].str.contains(r"^[^\W\d]").all()
        ]
        column = self.take("name", next(iter(guesses), None))
        if column is None:
            self.made["name"] = NONE
            return self.raw.ids
        return [
            name or node
            for name, node in zip(
                self.columns[column].astype("str").tolist(), self.raw.ids, strict=True
            )
        ]

    def classes(self, column: str | None, node_names: list[str]) -> tuple[Array, list[str]]:
        if column is None:
            self.made["label"] = COMMUNITIES
            labels, class_names, method = communities(self.adjacency(), node_names)
            self.notes.append(
                Note("communities" if self.choices.label else "no_classes", method=method)
            )
        else:
            labels, class_names, merged = categories(self.columns[column])
            check_limit("classes", len(class_names), f"The class column {column!r} of {self.file}")
            if self.raw.class_names is not None and column == "class":
                class_names = [self.raw.class_names[int(number)] for number in class_names]
            self.notes.append(Note("class_column", column=repr(column)))
            if class_names[:2] == ["-1", "0"]:
                self.notes.append(Note("minus_one"))
            if merged:
                self.notes.append(Note("merged_classes", items=some(merged)))
        if unlabelled := int((labels == UNLABELLED).sum()):
            self.notes.append(Note("unlabelled", count=unlabelled))
        return labels, class_names

    def features(self, labels: Array) -> tuple[Features, list[str]]:
        wanted, raw = self.choices.features, self.raw
        wanted = [wanted] if isinstance(wanted, str) else wanted
        substitute = next(
            (kind for kind in SUBSTITUTES if kind in (wanted or ()) and kind not in self.columns),
            None,
        )
        style = names.drawing_style(self.table)
        table = self.table.drop(columns=style)
        if style and wanted is None:
            self.notes.append(Note("left_style", items=some(style)))
        if wanted is not None:
            chosen = [
                names.named(list(self.columns), each, "feature", self.file)
                for each in wanted
                if each != substitute
            ]
            table = self.columns[list(dict.fromkeys(chosen))]
        matrix, feature_names, used = encode_columns(
            table, labels, wanted is not None, self.file, self.notes
        )
        blocks = [] if matrix is None else [(matrix, feature_names)]
        if raw.features is not None and not substitute:
            blocks.insert(0, (self.ready_features(), []))
        if substitute or not blocks:
            matrix, feature_names, substitute = substitute_features(
                substitute, self.adjacency(), self.notes
            )
            blocks.append((matrix, feature_names))
            used.append(substitute)
        self.made["features"] = used
        all_named = all(titles for _, titles in blocks)
        return side_by_side([block for block, _ in blocks]), (
            [t for _, titles in blocks for t in titles] if all_named else []
        )

    def ready_features(self) -> Features:
        features: Any = self.raw.features
        if features.ndim != 2 or features.shape[0] != len(self.raw.ids) or not features.shape[1]:
            raise GatvizError(
                f"{self.raw.name}: its features have the shape {features.shape}, for"
                f" {count(len(self.raw.ids), 'node')}."
            )
        check_limit("features", features.shape[1], self.raw.name)
        check_limit("feature values", features.size, self.raw.name)
        with np.errstate(over="ignore"):
            features = features.astype(np.float32)
        values = features.data if sparse.issparse(features) else features
        if unusable := int((~np.isfinite(values)).sum()):
            self.notes.append(Note("zeroed", count=unusable))
            values[~np.isfinite(values)] = 0
        return features

    def edges(self) -> tuple[Array, Array | None, bool]:
        raw, wanted = self.raw, self.choices.weight
        edges, weights = raw.edges, None
        column = names.first_of(raw.edge_columns, names.WEIGHTS)
        if wanted is not None:
            column = (
                None
                if wanted == NONE
                else names.named(list(raw.edge_columns), wanted, "weight", raw.name)
            )
        self.made["weight"] = NONE
        if (
            column is not None
            and not np.isnan(values := numbers(raw.edge_columns[column])[0]).all()
        ):
            weights, self.made["weight"] = values, column
            self.notes.append(Note("weights", column=repr(column)))
        elif column is not None and wanted is not None:
            raise GatvizError(f"{raw.name}: the weight column {column!r} holds no numbers.")
        directed = bool(raw.directed) if self.choices.directed is None else self.choices.directed
        self.made["directed"] = directed
        if raw.directed is None and self.choices.directed is None:
            self.notes.append(Note("both_ways"))
        if raw.directed and directed and raw.two_way is not None:
            edges = np.vstack([edges, edges[raw.two_way, ::-1]])
            weights = None if weights is None else np.concatenate([weights, weights[raw.two_way]])
        return edges, weights, directed


def _title(file: str) -> str:
    stem = PurePath(file.split(", sheet ")[0].removesuffix(".gz")).stem
    shorter = (
        stem[: -len(end)].rstrip("-_ .")
        for end in ("edges", "edgelist", "links")
        if stem.casefold().endswith(end)
    )
    return next(shorter, "") or stem or "graph"
